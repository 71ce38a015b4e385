# Qwen3-8B with its thinking on, by the default method, for one node with 8 x 80 GB. It has not been run.
model: Qwen/Qwen3-8B
chat_template_kwargs:
  enable_thinking: true
shards: 8
data:
  train: math-levels-3-5
  per_round: 2000
  test: [math, aime24]
engine:
  data_parallel: 8
  context_length: 20480
  max_in_flight: 32  # long solutions soon fill a GPU's cache
generate:
  max_tokens: 16000
train:
  lora: null
  ranks: 8
  precision: bf16
search:
  paths: 4
  miscalculation: 1  # in its thinking, a model tries sums out and takes them back
evaluate:
  strategies: [greedy, self-consistency, cat]
  samples: 4
  temperature: 0.6
  top_p: 0.95
  max_tokens: 16000
