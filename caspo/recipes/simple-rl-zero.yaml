# SimpleRL-Zero's rewards under GRPO, on the demo's model and problems, with about the demo's tokens.
extends: grpo
method: simple-rl-zero
