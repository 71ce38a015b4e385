"""What training needs of the other ranks. With no process group there is one rank, and all of this is trivial."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
import torch.distributed as dist

from caspo.models.devices import pick_device
from caspo.store.artifacts import Draft, Job


def rank() -> int:
    return dist.get_rank() if dist.is_initialized() else 0


def local_rank() -> int:
    """torchrun numbers each node's ranks from 0."""
    return int(os.environ["LOCAL_RANK"]) if dist.is_torchelastic_launched() else 0


def rank_device(name: str) -> torch.device:
    device = pick_device(name)
    return torch.device("cuda", local_rank()) if device.type == "cuda" else device


def gather[Value](value: Value) -> list[Value]:
    """Every rank's value, on every rank."""
    if not dist.is_initialized():
        return [value]
    values = [value] * dist.get_world_size()
    dist.all_gather_object(values, value)
    return values


@contextmanager
def drafting_together(job: Job) -> Iterator[Draft]:
    """The first rank's draft is published, and the others wait for that. What they write is thrown away."""
    if rank() == 0:
        with job.drafting() as draft:
            yield draft
            gather(None)
    else:
        with tempfile.TemporaryDirectory() as folder:
            yield Draft(Path(folder))
        gather(None)
    gather(None)
