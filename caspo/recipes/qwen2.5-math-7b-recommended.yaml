# The paper's settings, with the changes that helped a 135M model. They have not been tried on a 7B one.
extends: qwen2.5-math-7b
confidence:
  step: probability
pairs:
  tails: true
search:
  miscalculation: 0.01
