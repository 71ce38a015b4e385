"""LongRoPE, which rotates a whole sequence differently once it is longer than the model's original context.

transformers decides that by the longest sequence in a call. Here a token's distribution is always what a forward
pass over its own prefix alone gives, so the two kinds of sequence are kept apart.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch
from torch import Tensor


def _switching(model: Any) -> Iterator[tuple[Any, int]]:
    for part in model.modules():
        if hasattr(part, "rope_type") and (settings := getattr(getattr(part, "config", None), "rope_parameters", None)):
            for each in (settings, *settings.values()):  # they may be given for each type of layer
                if isinstance(each, dict) and each.get("rope_type") == "longrope":
                    yield part, each["original_max_position_embeddings"]
                    break


def rope_switch(model: Any) -> int | None:
    """The most tokens that are rotated as a short sequence. None if length changes nothing."""
    return min((length for _, length in _switching(model)), default=None)


def _row_by_row(rotate: Callable[..., Any], states: Tensor, position_ids: Tensor, *rest: Any, **options: Any) -> Any:
    rows = [rotate(states, positions, *rest, **options) for positions in position_ids.split(1, dim=-2)]
    return tuple(map(torch.cat, zip(*rows, strict=True)))


def rotate_rows_apart(model: Any) -> None:
    """From now on, each row of a batch is short or long by its own positions."""
    for part, _ in _switching(model):
        part.forward = partial(_row_by_row, part.forward)
