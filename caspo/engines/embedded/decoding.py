"""The attention of single tokens, each over its own sequence's pages of the table."""

import math
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from caspo.engines.embedded.table import PAGE, Pages, Table
from caspo.models.attention import Attend, attention, capped, visible

LOG2_E = math.log2(math.e)  # on a CPU, `exp2` is quicker than `exp`


def _first_seen(position: int, window: int | None) -> int:
    return max(position - window + 1, 0) if window else 0


class WeightedSums:
    """For a CPU, where it is two to eight times as fast as the usual kernel.

    A head's scores are a weighted sum of its keys' components, and its output a weighted sum of its values.
    `embedding_bag` makes all such sums in one call, and reads the table in place.

    A reader is one query head of one token. A visit is one reader's look at one page, and they are in readers' order.
    """

    def __init__(self, table: Table, pages: list[Pages], positions: list[int], heads: int, window: int | None) -> None:
        firsts = [_first_seen(position, window) for position in positions]
        spans = [
            (held[index], max(first - index * PAGE, 0), min(last - index * PAGE, PAGE - 1))
            for held, first, last in zip(pages, firsts, positions, strict=True)
            for index in range(first // PAGE, last // PAGE + 1)
        ]
        span_counts = torch.tensor(positions) // PAGE - torch.tensor(firsts) // PAGE + 1
        visit_counts = span_counts.repeat_interleave(heads)
        self._readers = torch.repeat_interleave(visit_counts)
        first_visits, first_spans = visit_counts.cumsum(0) - visit_counts, span_counts.cumsum(0) - span_counts
        span_of_visit = torch.arange(len(self._readers))
        span_of_visit += (first_spans.repeat_interleave(heads) - first_visits).index_select(0, self._readers)

        page, lowest, highest = torch.tensor(spans, dtype=torch.int32).T
        slots = torch.arange(PAGE, dtype=torch.int32)
        # A slot that is not seen may hold anything, even NaN, so one that is seen is read for it, with no weight.
        read_slots = slots.clamp(lowest[:, None], highest[:, None])
        self._unseen = (read_slots != slots).index_select(0, span_of_visit).flatten().nonzero()[:, 0]
        key_heads = (self._readers % heads // (heads // table.heads)).int()
        blocks = (page.index_select(0, span_of_visit) * table.heads + key_heads)[:, None]
        self._components = blocks * table.width + torch.arange(table.width, dtype=torch.int32)
        self._values = read_slots.index_select(0, span_of_visit).add_(blocks * PAGE).flatten()
        self._offsets = (first_visits * PAGE).int()

    def __call__(self, query: Tensor, keys: Tensor, values: Tensor, scale: float | None, cap: float | None) -> Tensor:
        scaled = (query * (query.shape[2] ** -0.5 if scale is None else scale)).flatten(0, 1)
        components = scaled.index_select(0, self._readers)
        scores = embedding_bag(self._components, keys.mT.flatten(0, 2), mode="sum", per_sample_weights=components)
        chances = self._softmax(capped(scores.float(), cap)).to(values.dtype).flatten()
        mixed = embedding_bag(self._values, values.flatten(0, 2), self._offsets, mode="sum", per_sample_weights=chances)
        return mixed.view(query.shape)

    def _softmax(self, scores: Tensor) -> Tensor:
        """Over all of each reader's visits, in place, on [visits, PAGE]."""
        readers, count = self._readers, len(self._offsets)
        scores.view(-1).index_fill_(0, self._unseen, -torch.inf)
        largest = scores.new_full([count], -torch.inf).scatter_reduce_(0, readers, scores.amax(dim=1), "amax")
        scores.sub_(largest.index_select(0, readers)[:, None]).mul_(LOG2_E).exp2_()
        totals = scores.new_zeros(count).scatter_add_(0, readers, scores.sum(dim=1))
        return scores.div_(totals.index_select(0, readers)[:, None])


class Gathered:
    """For an accelerator: the usual kernel, on padded copies that are never larger than one layer of the table."""

    def __init__(self, table: Table, pages: list[Pages], positions: list[int], heads: int, window: int | None) -> None:
        most = max(map(len, pages))
        padded = torch.tensor([held + [0] * (most - len(held)) for held in pages], device=table.device)
        lasts = torch.tensor(positions, device=table.device)
        seen = visible(lasts, max(positions) + 1, window)
        # The token's own place is read for those that it does not see, which may hold anything.
        read = torch.where(seen, torch.arange(seen.shape[1], device=table.device), lasts[:, None])
        self._at_once = table.size // most
        self._parts = [part.split(self._at_once) for part in (padded.gather(1, read // PAGE), read % PAGE, seen)]

    def __call__(self, query: Tensor, keys: Tensor, values: Tensor, scale: float | None, cap: float | None) -> Tensor:
        # The query heads that share a key head stand in for a query length, so no key is repeated.
        grouped, outputs = query.unflatten(1, (keys.shape[1], -1)), []
        for queries, pages, slots, seen in zip(grouped.split(self._at_once), *self._parts, strict=True):
            key, value = keys[pages, :, slots].transpose(1, 2), values[pages, :, slots].transpose(1, 2)
            outputs.append(attention(queries, key, value, seen[:, None, None], scale, cap))
        return torch.cat(outputs).flatten(1, 2)


def decoding(table: Table, pages: list[Pages], positions: list[int]) -> Attend:
    """Attention that first puts each token at its position in its sequence's pages."""
    places, method = table.places(pages, positions), WeightedSums if table.device.type == "cpu" else Gathered

    @cache
    def plan(heads: int, window: int | None) -> WeightedSums | Gathered:
        return method(table, pages, positions, heads, window)

    def attend(layer: int, query: Tensor, key: Tensor, value: Tensor, *settings: Any) -> Tensor:
        scale, window, cap = settings
        table.write(layer, places, key, value)
        return plan(len(query), window)(query.transpose(0, 1), *table.layers[layer], scale, cap)

    return attend
