# The paper's settings (Appendix A), for one node with 4 x A800 80 GB.
model: Qwen/Qwen2.5-Math-7B
seed: 42
rounds: 6
shards: 8
data:
  # The paper names no training set. DPO-VP, whose settings it shares, uses MATH's levels 3 to 5.
  train: math-levels-3-5
  test: [math]
engine:
  data_parallel: 4
  context_length: 4096
sft:
  problems: 0  # the paper compares methods without SFT data; these are its settings if you add some
  learning_rate: 5e-6
  batch_size: 64
generate:
  temperatures: [0.7, 0.7, 0.7, 1.0, 1.0, 1.2]
  max_tokens: 2048
critic:
  kind: judge
  judge:
    model: Qwen/Qwen2.5-Math-7B-Instruct
    max_tokens: 512  # it reasons at length whatever it is asked
    engine:
      data_parallel: 4
      context_length: 4096
train:
  learning_rate: 5e-7
  beta: 0.1
  dpo_weight: 1
  batch_size: 64
  max_length: 2048
  lora: null
  ranks: 4
  precision: bf16  # the paper's is fp16
calibrate:
  problems: 0  # the paper's confidence is not fitted
search:
  miscalculation: 1  # the paper's CaT checks no arithmetic
evaluate:
  strategies: [greedy, cot, self-consistency, dipt, cat]
  extra:
    aime24: [avg@32]
  max_tokens: 2048
