# The whole method on a laptop: a small model learns generated word problems.
model: HuggingFaceTB/SmolLM2-135M-Instruct
rounds: 1
prompt: "{question}"
data:
  train: word-problems
  per_round: 160
  validation_size: 100
  held_out_size: 200
steps:
  delimiter: line
  max_tokens: 64
confidence:
  step: probability
sft:
  problems: 32
  learning_rate: 1e-4
  batch_size: 4
generate:
  samples: 1
  temperatures: [0.7]
  max_tokens: 192
critic:
  kind: reference
pairs:
  tails: true
train:
  learning_rate: 1e-4
  nll_weight: 5
  batch_size: 4
  pack_tokens: 1024
evaluate:
  strategies: [greedy, cat]
  max_tokens: 192
