extends: demo
method: simple-rl-zero
