"""Running on Kubernetes: an installation's settings, the preflight, and the calls to Kubeflow Pipelines."""
