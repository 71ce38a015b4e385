"""How many bytes the engine may fill with keys and values. It takes them only as they are needed."""

import os
from pathlib import Path
from typing import Any

import torch

from caspo.models.devices import release_memory

HOST_SHARE = 1 / 4  # of what the weights leave; the rest is for activations, a judge and other programs
CUDA_SHARE = 2 / 3  # of the engine's part of the free memory; the rest is for activations
# Where a container sees its limit, under cgroups v2 and v1. Without a limit they hold "max" or a huge number.
CONTAINER_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def host_memory(model: Any) -> int:
    """From the machine's memory, or the container's limit if that is lower.

    What is free just now plays no part: this decides which sequences share a step, and so how their logits round.
    """
    machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    stated = [path.read_text().strip() for path in CONTAINER_LIMITS if path.exists()]
    total = min([machine, *(int(limit) for limit in stated if limit.isdigit())])
    return int(max(total - model.get_memory_footprint(), 0) * HOST_SHARE)


def cuda_memory(fraction: float) -> int:
    release_memory()  # what checking the model used
    return int(torch.cuda.mem_get_info()[0] * fraction * CUDA_SHARE)
