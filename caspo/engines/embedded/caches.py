"""Joins and thins a model's own caches, of whatever class, by treating each tensor in them as a row per sequence.

`OwnRunner` checks that this holds for the model before it relies on it.
"""

import copy
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from transformers import PreTrainedConfig


def _combined(parts: list[Any], combine: Callable[[list[Tensor]], Tensor]) -> Any:
    """Walks objects of one structure together. Counts and flags are the first one's, as all have read equally many."""
    first = parts[0]
    if isinstance(first, Tensor):
        return combine(parts) if first.dim() and len(first) else first.clone()
    if isinstance(first, dict):
        result = copy.copy(first)
        result.update({key: _combined([part[key] for part in parts], combine) for key in first})
        return result
    if isinstance(first, list | tuple):
        return type(first)(_combined(list(items), combine) for items in zip(*parts, strict=True))
    if hasattr(first, "__dict__") and not callable(first) and not isinstance(first, PreTrainedConfig):
        result = copy.copy(first)
        vars(result).update(_combined([vars(part) for part in parts], combine))
        return result
    return first


def joined(caches: list[Any]) -> Any:
    return _combined(caches, torch.cat) if len(caches) > 1 else caches[0]


def rows_of(cache: Any, rows: list[int]) -> Any:
    return _combined([cache], lambda tensors: tensors[0][rows])


def bytes_of(cache: Any) -> int:
    sizes = []

    def note(tensors: list[Tensor]) -> Tensor:
        sizes.append(tensors[0].nbytes)
        return tensors[0]

    _combined([cache], note)
    return sum(sizes)
