"""Loads the model to train, and reads its trained weights."""

import re
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from caspo.models.architecture import require_trainable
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


def held_dtype(settings: TrainSettings, folder: Path, device: torch.device, sharded: bool) -> torch.dtype:
    """What the model is loaded as. ZeRO keeps float32 masters of what is trained, and an adapter is float32 anyway."""
    frozen_on_cuda = device.type == "cuda" and automatic.lora(settings, model_config(folder))
    return compute_dtype(settings, device) if sharded or frozen_on_cuda else torch.float32


def lora_config(settings: TrainSettings, folder: Path) -> Any:
    """None if every weight is trained."""
    if not (lora := automatic.lora(settings, model_config(folder))):
        return None
    from peft import LoraConfig

    return LoraConfig(r=lora.rank, lora_alpha=lora.alpha, target_modules="all-linear")


def _takes_no_adapter(name: str, layer: Any, parent: Any) -> bool:
    is_router = name in ("router", "gate")  # it may return more than its product, and it picks the experts
    read_by_a_kernel = hasattr(parent, "D") and name in ("dt_proj", "out_proj")  # of a state-space layer
    return is_router or read_by_a_kernel or not layer.weight.requires_grad


def fitted_to(model: Any, lora: Any) -> Any:
    """The LoRA configuration, without the linear layers that cannot take an adapter or that no text reaches."""
    left_out = [
        f"{path}.{name}".lstrip(".")
        for path, parent in model.named_modules()
        for name, layer in parent.named_children()
        if isinstance(layer, torch.nn.Linear) and _takes_no_adapter(name, layer, parent)
    ]
    return replace(lora, exclude_modules=left_out) if lora and left_out else lora


def _without_noise(model: Any) -> Any:
    """Dropout or a jittering router would make the policy differ from the reference before any update."""
    for part in model.eval().modules():
        if getattr(part, "gradient_checkpointing", False):  # which works only in training mode
            part.training = True
            for name, value in list(vars(part).items()):
                if isinstance(value, float) and re.search("dropout|layerdrop", name):
                    setattr(part, name, 0.0)
    return model


def load_trainable(
    folder: Path, dtype: torch.dtype, settings: TrainSettings, seed: int, recompute: bool = False
) -> Any:
    require_trainable(folder)
    model = load_causal_lm(folder, dtype)
    if lora := fitted_to(model, lora_config(settings, folder)):
        from peft import get_peft_model

        torch.manual_seed(seed)
        model = get_peft_model(model, lora)
    if recompute:
        model.gradient_checkpointing_enable({"use_reentrant": False})
    return _without_noise(model)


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
