extends: qwen2.5-math-7b-recommended
model: meta-llama/Llama-3.1-8B-Instruct
