"""Saves trained weights as a plain transformers folder."""

from pathlib import Path

import torch
from torch import Tensor

from caspo.core.errors import CaspoError
from caspo.models.codec import Codec
from caspo.models.companions import copy_companions
from caspo.models.ends import list_ends
from caspo.recipe.schema import TrainSettings
from caspo.training.weights import load_trainable, lora_config


def save_model(start: Path, weights: dict[str, Tensor], settings: TrainSettings, out: Path) -> None:
    """Puts the weights into a fresh copy of the starting model, which holds nothing of DeepSpeed or LoRA afterwards.

    It is saved in float32, since half precision would round a round's updates away.
    """
    if not all(extreme.isfinite() for weight in weights.values() for extreme in weight.aminmax()):
        raise CaspoError(
            "The last update left weights that are not finite, so none were saved. Lower the learning rate."
        )
    model = load_trainable(start, torch.float32, settings, seed=0)
    if unknown := model.load_state_dict(weights, strict=False).unexpected_keys:
        raise RuntimeError(f"trained weights have no place in the model: {unknown[:3]}")
    (model.merge_and_unload() if lora_config(settings, start) else model).save_pretrained(out)
    copy_companions(start, out)
    codec = Codec(start)
    list_ends(out, codec.end_id, codec.end_ids)
