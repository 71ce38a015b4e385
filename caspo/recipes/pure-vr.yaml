# Leave-one-out advantages of the answer reward, on the demo's model and problems, with about the demo's tokens.
extends: grpo
method: pure-vr
