"""Attention in which a token sees its ancestors alone: block-sparse on a GPU, and dense masks elsewhere.

Neither builds a mask of tokens × tokens.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import torch
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from caspo.models.attention import Attend, attention, capped
from caspo.training.cpu_attention import BlockAttention

FLEX_BLOCK = 128
DENSE_BLOCK = 192
KEPT_KEYS = 4096  # a block that sees more has its mask and keys made again for the backward pass


def _visibility(ends: Tensor, positions: Tensor, window: int | None) -> Callable[..., Tensor]:
    def sees(batch: Any, head: Any, query: Tensor, key: Tensor) -> Tensor:
        ancestor = (key <= query) & (query < ends[key])
        return ancestor & (positions[query] - positions[key] < window) if window else ancestor

    return sees


def dense_attention(ends: Tensor, positions: Tensor) -> Attend:
    """Queries go in blocks, each against only the keys that one of them sees."""

    def seen_by(start: int, window: int | None) -> tuple[Tensor, Tensor]:
        """A key from before the block is seen only if it is an ancestor of the block's first query."""
        queries = torch.arange(start, min(start + DENSE_BLOCK, len(ends)), device=ends.device)
        possible = ends[: start + DENSE_BLOCK] > start
        if window:
            possible &= positions[: start + DENSE_BLOCK] > positions[queries].min() - window
        keys = possible.nonzero()[:, 0]
        mask = _visibility(ends, positions, window)(None, None, queries[:, None], keys[None])
        return (keys[used := mask.any(dim=0)], mask[:, used]) if window else (keys, mask)

    @cache
    def kept(start: int, window: int | None) -> tuple[Tensor, Tensor] | None:
        keys, mask = seen_by(start, window)
        return (keys, mask) if len(keys) <= KEPT_KEYS else None

    def blocks(window: int | None) -> Iterator[tuple[slice, Tensor, Tensor]]:
        for start in range(0, len(ends), DENSE_BLOCK):
            yield slice(start, start + DENSE_BLOCK), *(kept(start, window) or seen_by(start, window))

    def attend(
        layer: int, query: Tensor, key: Tensor, value: Tensor, scale: Any, window: int | None, cap: float | None = None
    ) -> Tensor:
        if value.is_cpu and value.dtype == torch.bfloat16 and not cap:
            scale = query.shape[-1] ** -0.5 if scale is None else scale
            output: Tensor = BlockAttention.apply(query, key, value, scale, partial(blocks, window))
            return output

        def block(start: int, queries: Tensor, key: Tensor, value: Tensor) -> Tensor:
            keys, mask = kept(start, window) or seen_by(start, window)
            seen = key.index_select(1, keys)[None], value.index_select(1, keys)[None]
            return attention(queries[None], *seen, mask, scale, cap)[0].transpose(0, 1)

        outputs = []
        for number, queries in enumerate(query.split(DENSE_BLOCK, dim=1)):
            arguments = number * DENSE_BLOCK, queries, key, value
            # A cap needs the scores themselves, which the backward pass would otherwise hold for every block.
            recompute = torch.is_grad_enabled() and (cap or not kept(number * DENSE_BLOCK, window))
            outputs.append(checkpoint(block, *arguments, use_reentrant=False) if recompute else block(*arguments))
        return torch.cat(outputs)

    return attend


def _listed(blocks: Tensor) -> tuple[Tensor, Tensor]:
    """For each block of queries, how many blocks of keys are marked, and all their numbers with those first."""
    marked = blocks[None, None].int()
    return marked.sum(dim=-1).int(), marked.argsort(dim=-1, descending=True, stable=True).int().contiguous()


def block_mask(ends: Tensor, positions: Tensor, window: int | None) -> Any:
    """Worked out from each block's extremes. In a block that is seen only in part, the kernel asks token by token."""
    from torch.nn.attention.flex_attention import BlockMask

    starts = torch.arange(0, len(ends), FLEX_BLOCK, device=ends.device)
    first_end, last_end = ends.view(-1, FLEX_BLOCK).aminmax(dim=1)
    # Rows are blocks of queries, and columns blocks of keys.
    some = (starts <= starts[:, None]) & (last_end > starts[:, None])
    whole = (starts < starts[:, None]) & (first_end >= starts[:, None] + FLEX_BLOCK)
    if window:
        lowest, highest = positions.view(-1, FLEX_BLOCK).aminmax(dim=1)
        some &= lowest[:, None] - highest < window
        whole &= highest[:, None] - lowest < window
    return BlockMask.from_kv_blocks(
        *_listed(some & ~whole), *_listed(whole), BLOCK_SIZE=FLEX_BLOCK, mask_mod=_visibility(ends, positions, window)
    )


@cache
def _capping(cap: float) -> Callable[..., Tensor]:
    return lambda score, batch, head, query, key: capped(score, cap)


@cache
def _compiled_flex() -> Callable[..., Any]:
    from torch.nn.attention.flex_attention import flex_attention

    return torch.compile(flex_attention)


def flex_attention(ends: Tensor, positions: Tensor, kernel: Callable[..., Any] | None = None) -> Attend:
    """The length must be a multiple of FLEX_BLOCK."""

    @cache
    def mask(window: int | None) -> Any:
        return block_mask(ends, positions, window)

    def attend(
        layer: int, query: Tensor, key: Tensor, value: Tensor, scale: Any, window: int | None, cap: float | None = None
    ) -> Tensor:
        # Under autocast, rotary embedding leaves queries and keys wider than values, which the kernel refuses.
        inputs = (part[None].to(value.dtype).contiguous() for part in (query, key, value))
        run = kernel or _compiled_flex()
        output: Tensor = run(
            *inputs, _capping(cap) if cap else None, block_mask=mask(window), scale=scale, enable_gqa=True
        )
        return output[0].transpose(0, 1)

    return attend
