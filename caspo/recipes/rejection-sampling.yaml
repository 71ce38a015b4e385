# Fine-tuning on the model's own right samples, on the demo's model and problems, with about the demo's tokens.
extends: demo
method: rejection-sampling
generate:
  budget: 90000
