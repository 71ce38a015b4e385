# DPO on whole solutions, on the demo's model and problems, for about the demo's compute.
extends: demo
method: dpo-vp
data:
  per_round: 96
train:
  learning_rate: 1e-5
