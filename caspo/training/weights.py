"""Loads the model to train, and saves it as a plain transformers folder."""

import shutil
import warnings
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from caspo.attention import load_model
from caspo.errors import CaspoError
from caspo.recipe.schema import LoraSettings, TrainSettings

# The new names are unknown to the version of transformers that SGLang pins.
warnings.filterwarnings("ignore", "`gradient_checkpointing.*` is deprecated")

_DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
_TOKENIZER_FILES = ["tokenizer*", "special_tokens_map.json", "added_tokens.json", "vocab.*", "merges.txt", "*.jinja"]


def compute_dtype(settings: TrainSettings, device: torch.device) -> torch.dtype:
    if settings.precision == "auto":
        native = device.type == "cuda" or (device.type == "cpu" and torch.cpu._is_avx512_bf16_supported())
        return torch.bfloat16 if native else torch.float32
    return _DTYPES[settings.precision]


def lora_config(settings: LoraSettings) -> Any:
    from peft import LoraConfig

    return LoraConfig(r=settings.rank, lora_alpha=settings.alpha, target_modules="all-linear")


def load_trainable(folder: Path, dtype: torch.dtype, settings: TrainSettings, seed: int) -> Any:
    model, _ = load_model(folder, dtype)
    if settings.lora:
        from peft import get_peft_model

        torch.manual_seed(seed)
        model = get_peft_model(model, lora_config(settings.lora))
    if settings.gradient_checkpointing:
        model.gradient_checkpointing_enable({"use_reentrant": False})
    # Dropout would make the policy differ from the reference before any update.
    for part in model.train().modules():
        if isinstance(part, torch.nn.Dropout):
            part.p = 0
    return model


def trained_weights(model: Any, keep: bool) -> dict[str, Tensor]:
    """Every rank must call this, since ZeRO-3 spreads each weight over them; only one need `keep` the result."""
    weights: dict[str, Tensor] = {}
    for name, parameter in model.named_parameters():
        if parameter.requires_grad:
            if hasattr(parameter, "ds_id"):
                import deepspeed

                with deepspeed.zero.GatheredParameters(parameter):
                    weights |= {name: parameter.detach().to("cpu", copy=True)} if keep else {}
            elif keep:
                weights[name] = parameter.detach().cpu()
    return weights


def save_model(start: Path, weights: dict[str, Tensor], dtype: torch.dtype, settings: TrainSettings, out: Path) -> None:
    """Puts the weights into a fresh copy of the starting model, which holds nothing of DeepSpeed or LoRA afterwards.

    `dtype` is the one in which the weights were held. A narrower one would round a short training's updates away.
    """
    if not all(weight.isfinite().all() for weight in weights.values()):
        raise CaspoError(
            "The last update left weights that are not finite, so none were saved. Lower the learning rate."
        )
    model = load_trainable(start, dtype, settings, seed=0)
    if unknown := model.load_state_dict(weights, strict=False).unexpected_keys:
        raise RuntimeError(f"trained weights have no place in the model: {unknown[:3]}")
    (model.merge_and_unload() if settings.lora else model).save_pretrained(out)
    # Copied, not saved again, so that the engines' own versions of transformers read them as they did the original.
    for path in {path for pattern in _TOKENIZER_FILES for path in start.glob(pattern)}:
        shutil.copyfile(path, out / path.name)
