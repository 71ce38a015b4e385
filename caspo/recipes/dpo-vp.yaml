# DPO on whole solutions, on the demo's model and problems, with about the demo's tokens.
extends: demo
method: dpo-vp
generate:
  budget: 90000
