"""Lets ranks on a CPU, with a tiny model, take the paths that a large model takes on a GPU."""

from deepspeed.accelerator.cpu_accelerator import CPU_Accelerator

from caspo.training import head

# DeepSpeed refuses fp16 on a CPU without instructions for it. Torch can still compute it, slowly.
CPU_Accelerator.is_fp16_supported = lambda self: True
head.CHUNK_LOGITS = 2000  # several chunks in each micro-batch
