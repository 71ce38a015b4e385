"""The fast path: a transformers model whose attention is supplied with each call.

The embedded engine and the trainer both lay many sequences out in one, and each knows which token may see which.
`caspo.models.fast_path` says whether a model can be run this way.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, PreTrainedConfig

SUPPLIED = "caspo"

# (layer, query, key, value, scale, sliding window, cap on the scores) -> [tokens, heads, width].
# The inputs are [heads, tokens, width].
Attend = Callable[[int, Tensor, Tensor, Tensor, float | None, int | None, float | None], Tensor]


def _dispatch(module: Any, query: Tensor, key: Tensor, value: Tensor, mask: Any, **options: Any) -> tuple[Tensor, None]:
    if mask is not None:
        raise ValueError("the layer makes a mask of its own")
    settings = options.get("scaling"), options.get("sliding_window"), options.get("softcap")
    return options["attend"](module.layer_idx, query[0], key[0], value[0], *settings)[None], None


AttentionInterface.register(SUPPLIED, _dispatch)


def use_attention(model: Any, name: str) -> None:
    configs = (getattr(part, "config", None) for part in model.modules())
    for config in {id(each): each for each in configs if isinstance(each, PreTrainedConfig)}.values():
        config._attn_implementation = name


def forward(module: Any, tokens: Tensor, positions: Tensor, attend: Attend, **options: Any) -> Any:
    return module(input_ids=tokens[None], position_ids=positions[None], use_cache=False, attend=attend, **options)


def visible(positions: Tensor, length: int, window: int | None) -> Tensor:
    """[len(positions), length]: the keys that a query at each position may see."""
    queries, keys = positions[:, None], torch.arange(length, device=positions.device)
    return (keys <= queries) & (keys > queries - window) if window else keys <= queries


def capped(scores: Tensor, cap: float | None) -> Tensor:
    return cap * torch.tanh(scores / cap) if cap else scores


def attention(
    query: Tensor, key: Tensor, value: Tensor, mask: Tensor, scale: float | None, cap: float | None
) -> Tensor:
    """On [batch, heads, tokens, width], where several query heads may share a key head."""
    group = query.shape[1] // key.shape[1]
    if not cap:
        return scaled_dot_product_attention(query, key, value, mask, scale=scale, enable_gqa=group > 1)
    scores = query @ key.repeat_interleave(group, dim=1).mT * (query.shape[-1] ** -0.5 if scale is None else scale)
    scores = capped(scores.to(torch.promote_types(scores.dtype, torch.float32)), cap)
    chances = scores.masked_fill(~mask, -torch.inf).softmax(dim=-1)
    return chances.to(value.dtype) @ value.repeat_interleave(group, dim=1)
