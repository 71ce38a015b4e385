# The default method on a laptop: after a short warm-up, a small model learns generated word problems from answers alone.
model: HuggingFaceTB/SmolLM2-135M-Instruct
rounds: 3
prompt: "{question}"
data:
  train: word-problems
  per_round: 280
  validation_size: 120
  held_out_size: 300
steps:
  delimiter: line
  max_tokens: 64
confidence:
  step: probability
sft:
  problems: 96
  learning_rate: 1e-4
  batch_size: 4
generate:
  samples: 1  # for the critics that review samples
  max_tokens: 96
train:
  pack_tokens: 1024
evaluate:
  strategies: [greedy, cat]
  max_tokens: 96
