# Fine-tuning on what CASPO chooses, with nothing rejected, on the demo's model and problems.
extends: demo
method: sft-control
