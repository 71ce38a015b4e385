# Every stage on a handful of problems, to show that an installation works. Its scores mean nothing.
extends: demo
rounds: 1
data:
  train: word-problems
  per_round: 3
  validation_size: 2
  held_out_size: 2
sft:
  problems: 6
  learning_rate: 2e-4
  batch_size: 2
generate:
  samples: 2
  max_tokens: 30
critic:
  kind: reference  # it finds pairs even for a model that is never right
calibrate:
  problems: 0
search:
  paths: 2
evaluate:
  strategies: [greedy]
  max_tokens: 40
