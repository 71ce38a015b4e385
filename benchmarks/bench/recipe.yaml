# What the bench's tasks share. Each brings its own `model`, `data.train` and `data.test`.
name: bench
prompt: "{question}"
rounds: 4
steps:
  delimiter: line
generate:
  max_tokens: 64
  budget: 120000
train:
  precision: fp32
  engine_sampling: false  # the online baselines are TRL as it ships, which at this size is as fast
calibrate:
  problems: 0  # it does not change greedy accuracy
evaluate:
  strategies: [greedy]
  max_tokens: 64
tracking:
  enabled: false
