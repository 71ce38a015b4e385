extends: qwen2.5-math-7b-recommended
model: Qwen/Qwen2.5-7B-Instruct
