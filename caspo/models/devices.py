"""Chooses where a torch model runs, and loads it."""

import gc
from pathlib import Path
from typing import Any

import torch

from caspo.core.errors import CaspoError


def pick_device(name: str) -> torch.device:
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        name = next(kind for kind, present in available.items() if present)
    if not available[name]:
        raise CaspoError(f"The recipe asks for device {name}, which torch cannot see here. Set the device to auto.")
    return torch.device(name)


def load_causal_lm(folder: Path, dtype: torch.dtype, attention: str) -> Any:
    """Safetensors only, and no code from the folder."""
    from transformers import AutoModelForCausalLM
    from transformers.utils import logging

    logging.disable_progress_bar()
    return AutoModelForCausalLM.from_pretrained(
        folder, dtype=dtype, attn_implementation=attention, use_safetensors=True, trust_remote_code=False
    )


def release_memory() -> None:
    """Hands cached accelerator memory back, for the next stage's engine or trainer."""
    gc.collect()
    if torch.cuda.is_initialized():
        torch.cuda.empty_cache()
