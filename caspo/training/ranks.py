"""What training needs of the other ranks. With no process group there is one rank, and all of this is trivial."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import torch
import torch.distributed as dist

from caspo.models.devices import pick_device
from caspo.store.artifacts import Draft, Job

Value = TypeVar("Value")


def rank() -> int:
    return dist.get_rank() if dist.is_initialized() else 0


def rank_device(name: str) -> torch.device:
    device = pick_device(name)
    return torch.device("cuda", rank()) if device.type == "cuda" else device


def gather(value: Value) -> list[Value]:
    """Every rank's value, on every rank."""
    if not dist.is_initialized():
        return [value]
    values = [value] * dist.get_world_size()
    dist.all_gather_object(values, value)
    return values


@contextmanager
def drafting_together(job: Job) -> Iterator[Draft]:
    """Every rank may write into the draft, and the first publishes it. The ranks share one machine."""
    if rank() == 0:
        with job.drafting() as draft:
            gather(draft.folder)
            yield draft
            gather(None)
    else:
        yield Draft(gather(Path())[0])
        gather(None)
    gather(None)
