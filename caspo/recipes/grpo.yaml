# GRPO with the answer as its reward, on the demo's model and problems, with about the demo's tokens.
extends: demo
method: grpo
generate:
  budget: 90000
