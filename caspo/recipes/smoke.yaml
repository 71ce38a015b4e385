# The demo's loop on a handful of problems, to show that an installation works. Its scores mean nothing.
extends: demo
rounds: 1
data:
  per_round: 4
  validation_size: 4
  held_out_size: 4
sft:
  problems: 10
  learning_rate: 3e-4
  batch_size: 2
generate:
  samples: 2
  max_tokens: 48
search:
  paths: 2
evaluate:
  max_tokens: 48
