# Leave-one-out advantages of the answer reward, on the demo's model and problems, for about the demo's compute.
extends: demo
method: pure-vr
data:
  per_round: 12
train:
  learning_rate: 1e-5
  batch_size: 8
  warmup: 0
