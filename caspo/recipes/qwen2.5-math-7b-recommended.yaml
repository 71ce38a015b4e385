# The default method on the paper's model, problems and hardware. It needs no judge, and has not been tried at 7B.
extends: qwen2.5-math-7b
confidence:
  step: probability
critic:
  kind: forks
train:
  learning_rate: auto
  beta: 1
  dpo_weight: 0.03
  batch_size: auto
search:
  miscalculation: 0.01
