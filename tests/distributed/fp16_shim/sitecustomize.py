"""DeepSpeed refuses fp16 on a CPU without instructions for it. Torch can still compute it, slowly."""

from deepspeed.accelerator.cpu_accelerator import CPU_Accelerator

CPU_Accelerator.is_fp16_supported = lambda self: True
