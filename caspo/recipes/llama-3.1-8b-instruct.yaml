# The paper's settings, for one node with 4 x A800 80 GB. The model is gated: set HF_TOKEN.
extends: qwen2.5-math-7b
model: meta-llama/Llama-3.1-8B-Instruct
