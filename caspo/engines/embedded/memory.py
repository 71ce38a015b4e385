"""How many bytes the engine may fill with keys and values. It takes them only as they are needed."""

from typing import Any

import torch

from caspo.models.devices import release_memory, total_host_memory

HOST_SHARE = 1 / 4  # of what the weights leave; the rest is for activations, a judge and other programs
CUDA_SHARE = 2 / 3  # of the engine's part of the free memory; the rest is for activations


def host_memory(model: Any) -> int:
    """What is free just now plays no part: this decides which sequences share a step, and so how logits round."""
    return int(max(total_host_memory() - model.get_memory_footprint(), 0) * HOST_SHARE)


def cuda_memory(fraction: float) -> int:
    release_memory()  # what checking the model used
    return int(torch.cuda.mem_get_info()[0] * fraction * CUDA_SHARE)
