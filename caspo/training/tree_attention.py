"""Attention in which a token sees its ancestors alone: block-sparse on a GPU, and dense masks elsewhere."""

from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from caspo.models.attention import Attend

FLEX_BLOCK = 128
DENSE_BLOCK = 192


def _visibility(ends: Tensor, positions: Tensor, window: int | None) -> Callable[..., Tensor]:
    def sees(batch: Any, head: Any, query: Tensor, key: Tensor) -> Tensor:
        ancestor = (key <= query) & (query < ends[key])
        return ancestor & (positions[query] - positions[key] < window) if window else ancestor

    return sees


def dense_attention(ends: Tensor, positions: Tensor) -> Attend:
    """Queries go in blocks, each against only the keys that one of them sees."""

    @cache
    def blocks(window: int | None) -> list[tuple[Tensor, Tensor]]:
        nodes = torch.arange(len(ends), device=ends.device)
        mask = _visibility(ends, positions, window)(None, None, nodes[:, None], nodes[None])
        return [(keys := rows.any(dim=0).nonzero()[:, 0], rows[:, keys]) for rows in mask.split(DENSE_BLOCK)]

    def attend(layer: int, query: Tensor, key: Tensor, value: Tensor, scale: Any, window: int | None) -> Tensor:
        outputs = []
        for queries, (keys, mask) in zip(query.split(DENSE_BLOCK, dim=1), blocks(window), strict=True):
            seen = key.index_select(1, keys)[None], value.index_select(1, keys)[None]
            output = scaled_dot_product_attention(queries[None], *seen, mask, scale=scale, enable_gqa=True)
            outputs.append(output[0].transpose(0, 1))
        return torch.cat(outputs)

    return attend


@cache
def _compiled_flex() -> Callable[..., Any]:
    from torch.nn.attention.flex_attention import flex_attention

    return torch.compile(flex_attention)


def flex_attention(ends: Tensor, positions: Tensor, kernel: Callable[..., Any] | None = None) -> Attend:
    """The length must be a multiple of FLEX_BLOCK."""
    from torch.nn.attention.flex_attention import create_block_mask

    @cache
    def mask(window: int | None) -> Any:
        return create_block_mask(_visibility(ends, positions, window), None, None, len(ends), len(ends), ends.device)

    def attend(layer: int, query: Tensor, key: Tensor, value: Tensor, scale: Any, window: int | None) -> Tensor:
        # Under autocast, rotary embedding leaves queries and keys wider than values, which the kernel refuses.
        inputs = (part[None].to(value.dtype).contiguous() for part in (query, key, value))
        run = kernel or _compiled_flex()
        output: Tensor = run(*inputs, block_mask=mask(window), scale=scale, enable_gqa=True)
        return output[0].transpose(0, 1)

    return attend
