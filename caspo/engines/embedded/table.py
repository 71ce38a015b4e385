"""The keys and values of the sequences being decoded, a row for each, and one new token's attention over them."""

from functools import cache

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from caspo.models.attention import Attend, attention, capped, visible


class _WeightedSums:
    """Attention for one token a row on a CPU, where it is three to eight times as fast as the usual kernel.

    A head's scores are a weighted sum of its keys' components, and its output a weighted sum of its values.
    `embedding_bag` makes all such sums in one call, reads the table in place, and skips values that are not seen.
    """

    def __init__(self, seen: Tensor, heads: int, group: int, width: int) -> None:
        """`seen` is [rows, length]. Each of a row's `heads` key heads serves `group` query heads."""
        rows, length = seen.shape
        self._unseen = ~seen[:, None]
        key_heads = torch.arange(rows * heads).repeat_interleave(group)  # one for each query head
        self._components = key_heads[:, None] * width + torch.arange(width)
        seen_by_head = seen.repeat_interleave(heads * group, dim=0)
        query_heads, places = seen_by_head.nonzero(as_tuple=True)
        self._weights, self._values = query_heads * length + places, key_heads[query_heads] * length + places
        counts = seen_by_head.sum(dim=1)
        self._offsets = counts.cumsum(dim=0) - counts

    def __call__(self, query: Tensor, keys: Tensor, values: Tensor, scale: float | None, cap: float | None) -> Tensor:
        rows, heads, width = query.shape
        scaled = (query * (width**-0.5 if scale is None else scale)).flatten(0, 1)
        scores = embedding_bag(self._components, keys.mT.flatten(0, 2), mode="sum", per_sample_weights=scaled)
        chances = capped(scores, cap).view(rows, heads, -1).masked_fill_(self._unseen, -torch.inf).softmax(dim=2)
        weights = chances.flatten().index_select(0, self._weights)
        mixed = embedding_bag(self._values, values.flatten(0, 2), self._offsets, mode="sum", per_sample_weights=weights)
        return mixed.view(rows, heads, width)


class Table:
    """`keys` and `values` are [layers, rows, heads, length, width]. On a CPU, keys are stored with length innermost."""

    def __init__(self, shape: torch.Size, device: torch.device, dtype: torch.dtype) -> None:
        layers, heads, width = shape
        self.keys = self.values = torch.zeros(layers, 0, heads, 0, width, device=device, dtype=dtype)
        self.bytes_per_token = layers * 2 * heads * width * dtype.itemsize

    @property
    def rows(self) -> int:
        return self.keys.shape[1]

    @property
    def length(self) -> int:
        return self.keys.shape[3]

    def resize(self, rows: int, length: int, rows_in_use: int) -> None:
        layers, _, heads, _, width = self.keys.shape
        values = self.values.new_zeros(layers, rows, heads, length, width)
        keys = values.new_zeros(layers, rows, heads, width, length).mT if values.is_cpu else torch.zeros_like(values)
        kept = slice(None), slice(rows_in_use), slice(None), slice(min(length, self.length))
        keys[kept], values[kept] = self.keys[kept], self.values[kept]
        self.keys, self.values = keys, values

    def read(self, row: int, length: int) -> Tensor:
        """A copy of the row's first tokens, as [2, layers, heads, length, width]."""
        return torch.stack([self.keys[:, row, :, :length], self.values[:, row, :, :length]])

    def write(self, row: int, state: Tensor) -> None:
        length = state.shape[-2]
        self.keys[:, row, :, :length], self.values[:, row, :, :length] = state

    def move(self, source: int, target: int) -> None:
        self.keys[:, target], self.values[:, target] = self.keys[:, source], self.values[:, source]

    def extend(self, layer: int, row: int, start: int, key: Tensor, value: Tensor) -> tuple[Tensor, Tensor]:
        """Puts tokens after the row's first `start`, and returns the layer's keys and values of them all."""
        end = start + key.shape[1]
        keys, values = self.keys[layer, row, :, :end], self.values[layer, row, :, :end]
        keys[:, start:], values[:, start:] = key, value
        return keys.contiguous(), values

    def decoding(self, positions: list[int]) -> Attend:
        """Attention that adds a token to each of the first rows, at these positions."""
        count = len(positions)
        rows, places = torch.tensor([list(range(count)), positions], device=self.keys.device)

        @cache
        def on_cpu(window: int | None, heads: int, group: int, width: int) -> _WeightedSums:
            return _WeightedSums(visible(places, self.length, window), heads, group, width)

        @cache
        def mask(window: int | None) -> Tensor:
            return visible(places, max(positions) + 1, window)[:, None, None]

        def attend(
            layer: int,
            query: Tensor,
            key: Tensor,
            value: Tensor,
            scale: float | None,
            window: int | None,
            cap: float | None,
        ) -> Tensor:
            keys, values = self.keys[layer, :count], self.values[layer, :count]
            keys[rows, :, places], values[rows, :, places] = key.transpose(0, 1), value.transpose(0, 1)
            (heads, _, width), query = key.shape, query.transpose(0, 1)
            if keys.is_cpu:
                return on_cpu(window, heads, query.shape[1] // heads, width)(query, keys, values, scale, cap)
            # The query heads that share a key head stand in for a query length, so no key is repeated.
            length = mask(window).shape[-1]
            seen = keys[:, :, :length], values[:, :, :length], mask(window)
            return attention(query.unflatten(1, (heads, -1)), *seen, scale, cap).flatten(1, 2)

        return attend
