extends: demo
method: dpo-vp
