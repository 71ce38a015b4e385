# The demo's loop on a handful of problems, to show that an installation works. Its scores mean nothing.
extends: demo
data:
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
search:
  paths: 2
evaluate:
  strategies: [greedy]
  max_tokens: 40
