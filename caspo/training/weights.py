"""Loads the model to train, and reads its trained weights."""

import warnings
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from caspo.models.attention import load_model
from caspo.models.codec import model_config
from caspo.models.devices import load_causal_lm
from caspo.recipe import automatic
from caspo.recipe.schema import TrainSettings

# The new names are unknown to the version of transformers that SGLang pins.
warnings.filterwarnings("ignore", "`gradient_checkpointing.*` is deprecated")

_DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


def compute_dtype(settings: TrainSettings, device: torch.device) -> torch.dtype:
    if settings.precision == "auto":
        native = device.type == "cuda" or (device.type == "cpu" and torch.cpu._is_avx512_bf16_supported())
        return torch.bfloat16 if native else torch.float32
    return _DTYPES[settings.precision]


def lora_config(settings: TrainSettings, folder: Path) -> Any:
    """None if every weight is trained."""
    if not (lora := automatic.lora(settings, model_config(folder))):
        return None
    from peft import LoraConfig

    return LoraConfig(r=lora.rank, lora_alpha=lora.alpha, target_modules="all-linear")


def load_trainable(folder: Path, dtype: torch.dtype, settings: TrainSettings, seed: int) -> Any:
    model, _ = load_model(folder, dtype)
    if lora := lora_config(settings, folder):
        from peft import get_peft_model

        torch.manual_seed(seed)
        model = get_peft_model(model, lora)
    if settings.gradient_checkpointing:
        model.gradient_checkpointing_enable({"use_reentrant": False})
    # Dropout would make the policy differ from the reference before any update.
    for part in model.train().modules():
        if isinstance(part, torch.nn.Dropout):
            part.p = 0
    return model


def _under_zero(parameter: Tensor) -> bool:
    """ZeRO-3 and ZeRO-2 each mark the weights of which they hold a float32 master."""
    return hasattr(parameter, "ds_id") or hasattr(parameter, "_hp_mapping")


def restore_masters(model: Any, start: Path, settings: TrainSettings) -> None:
    """ZeRO makes its masters from the half-precision weights, which have lost the small updates of earlier rounds."""
    rounded = {
        name: parameter
        for name, parameter in model.named_parameters()
        if parameter.requires_grad and _under_zero(parameter) and parameter.dtype != torch.float32
    }
    if not rounded or lora_config(settings, start):  # an adapter is new in each round
        return
    from deepspeed.utils import safe_set_full_fp32_param

    exact = load_causal_lm(start, torch.float32, "eager")
    for name, parameter in rounded.items():
        safe_set_full_fp32_param(parameter, exact.get_parameter(name).detach().to(parameter.device))


def _exact(parameter: Tensor) -> Tensor:
    if not _under_zero(parameter):
        return parameter.detach()
    from deepspeed.utils import safe_get_full_fp32_param

    master: Tensor = safe_get_full_fp32_param(parameter)
    return master.detach()


def trained_weights(model: Any, keep: bool) -> dict[str, Tensor]:
    """Every rank must call this, since ZeRO spreads each master over them; only one need `keep` the result."""
    weights: dict[str, Tensor] = {}
    for name, parameter in model.named_parameters():
        if parameter.requires_grad:
            weight = _exact(parameter)
            if keep:
                weights[name] = weight.cpu()
    return weights
