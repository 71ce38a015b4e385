# The paper's settings, for one node with 4 x A800 80 GB.
extends: qwen2.5-math-7b
model: Qwen/Qwen2.5-7B-Instruct
