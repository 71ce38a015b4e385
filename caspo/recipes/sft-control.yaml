extends: demo
method: sft-control
