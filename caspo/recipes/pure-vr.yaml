extends: demo
method: pure-vr
