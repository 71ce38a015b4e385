"""Running on Kubernetes: KFP shows and orders the stages, and a Job runs each. docs/architecture.md follows one."""
