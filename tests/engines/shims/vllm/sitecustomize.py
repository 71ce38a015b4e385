"""For tests only: what vLLM's CUDA wheel needs before its first import, on a machine with no GPU."""

import os

os.environ.setdefault("VLLM_TARGET_DEVICE", "cpu")
os.environ.setdefault("TRITON_INTERPRET", "1")  # its Triton kernels run in Python
os.environ.setdefault("CUDA_VISIBLE_DEVICES", "")
