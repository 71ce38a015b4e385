"""Chooses where a torch model runs, and loads it."""

import gc
import os
from pathlib import Path
from typing import Any

import torch

from caspo.core.errors import CaspoError
from caspo.models.architecture import DEQUANTISED, quantisation, stated_config

# Where a container sees its limit, under cgroups v2 and v1. Without a limit they hold "max" or a huge number.
CONTAINER_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def pick_device(name: str) -> torch.device:
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        name = next(kind for kind, present in available.items() if present)
    if not available[name]:
        raise CaspoError(f"The recipe asks for device {name}, which torch cannot see here. Set the device to auto.")
    return torch.device(name)


def load_causal_lm(
    folder: Path, dtype: torch.dtype, attention: str | None = None, device: torch.device | None = None
) -> Any:
    """Safetensors only, and no code from the folder. By default, with the attention that suits the model."""
    from transformers.utils import logging

    from caspo.models import loading

    logging.disable_progress_bar()
    kind, config = loading.class_and_config(folder)
    loading.require_quantiser(folder)
    packed = quantisation(stated_config(folder)) not in (None, *DEQUANTISED)  # such weights cannot be moved later
    try:
        model = kind.from_pretrained(
            folder,
            config=config,
            dtype=dtype,
            attn_implementation=attention or loading.own_attention(kind, config),
            use_safetensors=True,
            device_map=device if packed else None,
        )
    except Exception as error:  # from transformers, safetensors, or a quantiser's own package
        raise loading.cannot_load(folder, error) from error
    if packed:
        return model
    loading.freeze_all_but_text(model)
    return model.to(device) if device else model


def total_host_memory() -> int:
    """The machine's bytes, or the container's limit if that is lower."""
    machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    stated = [path.read_text().strip() for path in CONTAINER_LIMITS if path.exists()]
    return min([machine, *(int(limit) for limit in stated if limit.isdigit())])


def release_memory() -> None:
    """Hands cached accelerator memory back, for the next stage's engine or trainer."""
    gc.collect()
    if torch.cuda.is_initialized():
        torch.cuda.empty_cache()
