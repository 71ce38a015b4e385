# The default method on a laptop: after a short warm-up, a small model learns word problems from answers alone.
model: HuggingFaceTB/SmolLM2-135M-Instruct
rounds: 3
prompt: "{question}"
data:
  train: easy-word-problems
  per_round: 280
  validation_size: 150
  held_out_size: 300
steps:
  delimiter: line
  max_tokens: 64
confidence:
  step: probability
sft:
  problems: 64
  batch_size: 4
generate:
  samples: 1  # for the critics that review samples
  max_tokens: 96
train:
  pack_tokens: 1024
calibrate:
  problems: 400
evaluate:
  strategies: [greedy, cat]
  max_tokens: 96
