"""Attention in bfloat16 on a CPU, as plain matrix products. They are faster there than torch's fused kernel."""

from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor

Blocks = Callable[[], Iterator[tuple[slice, Tensor, Tensor]]]  # each block's queries, the keys it sees, and its mask


def _by_key_head(queries: Tensor, key_heads: int) -> Tensor:
    """[heads, tokens, n] to [key heads, heads of each × tokens, n]."""
    return queries.reshape(key_heads, -1, queries.shape[-1])


def _as_bias(mask: Tensor) -> Tensor:
    return torch.where(mask, 0, -torch.inf).bfloat16()


def _scores(queries: Tensor, keys: Tensor, bias: Tensor, scale: float, minus: Tensor) -> Tensor:
    """`minus` has a number for each query, which is subtracted before the product is rounded to bfloat16."""
    start = _by_key_head(bias - minus, len(keys))
    return start.baddbmm_(queries, keys.mT, alpha=scale)


class BlockAttention(torch.autograd.Function):
    """From [heads, tokens, width] to [tokens, heads, width]. No scores are kept for the backward pass.

    bfloat16 would round a score of 100 by up to 0.25. So a first product finds each query's highest score, and a
    second gives the scores less that one, which leaves those that matter near zero, where they are exact.
    """

    @staticmethod
    @torch.amp.custom_fwd(device_type="cpu", cast_inputs=torch.bfloat16)
    def forward(context: Any, query: Tensor, key: Tensor, value: Tensor, scale: float, blocks: Blocks) -> Tensor:
        heads, tokens, _ = query.shape
        highest, output = query.new_zeros(heads, tokens, 1), query.new_empty(tokens, heads, value.shape[-1])
        for span, seen, mask in blocks():
            block = _by_key_head(query[:, span], len(key)), key.index_select(1, seen), _as_bias(mask), scale
            highest[:, span] = _scores(*block, highest[:, span]).amax(dim=-1).view(heads, -1, 1)
            chances = _scores(*block, highest[:, span]).softmax(dim=-1)
            output[span] = (chances @ value.index_select(1, seen)).view(heads, len(mask), -1).transpose(0, 1)
        context.save_for_backward(query, key, value, highest, output)
        context.scale, context.blocks = scale, blocks
        return output

    @staticmethod
    @torch.amp.custom_bwd(device_type="cpu")
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        query, key, value, highest, output = context.saved_tensors
        scale, key_heads = context.scale, len(key)
        means = (gradient.float() * output).sum(dim=-1, keepdim=True).to(query.dtype).transpose(0, 1)
        of_query = torch.empty_like(query)
        of_key, of_value = torch.zeros(key.shape), torch.zeros(value.shape)  # summed over blocks in float32
        for span, seen, mask in context.blocks():
            queries, of_output, mean = (
                _by_key_head(each[:, span], key_heads) for each in (query, gradient.transpose(0, 1), means)
            )
            keys, values = key.index_select(1, seen), value.index_select(1, seen)
            chances = _scores(queries, keys, _as_bias(mask), scale, highest[:, span]).softmax(dim=-1)
            of_scores = torch.baddbmm(mean, of_output, values.mT, beta=-scale, alpha=scale).mul_(chances)
            of_query[:, span] = (of_scores @ keys).view(len(query), len(mask), -1)
            of_key.index_add_(1, seen, (of_scores.mT @ queries).float())
            of_value.index_add_(1, seen, (chances.mT @ of_output).float())
        return of_query, of_key.to(key.dtype), of_value.to(value.dtype), None, None
