extends: demo
method: grpo
