# GRPO with the answer as its reward, on the demo's model and problems, for about the demo's compute.
extends: demo
method: grpo
data:
  per_round: 12
train:
  learning_rate: 1e-5
  batch_size: 8
  warmup: 0
