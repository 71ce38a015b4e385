# SimpleRL-Zero's rewards under GRPO, on the demo's model and problems, for about the demo's compute.
extends: demo
method: simple-rl-zero
data:
  per_round: 12
train:
  learning_rate: 1e-5
  batch_size: 8
  warmup: 0
