# SimpleRL-Zero's rewards under PPO, its first form, on the demo's model and problems, with about the demo's tokens.
extends: grpo
method: ppo
