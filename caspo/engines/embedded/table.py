"""The keys and values of all sequences, in pages, so that none is padded and a shared prefix is held once.

A sequence has a list of pages: its token at position p is in slot p % PAGE of page p // PAGE of that list.
"""

import math
from collections import Counter

import numpy
import torch
from torch import Tensor

PAGE = 64  # tokens; on a CPU, scoring the keys in pages of 32 takes half as long again

Pages = list[int]
# Keys and values, as [pages, heads, PAGE, width]. On a CPU, keys are stored with the slots innermost.
Layer = tuple[Tensor, Tensor]
Places = tuple[Tensor, Tensor]  # the page and the slot of each token


def pages_for(tokens: int) -> int:
    return -(-tokens // PAGE)


class Table:
    """Counts who holds each page. A page that nobody holds is free, and what it contains is arbitrary."""

    def __init__(self, shape: torch.Size, device: torch.device, dtype: torch.dtype) -> None:
        self._layer_count, self.heads, self.width = shape
        self.device, self._dtype = device, dtype
        self.bytes_per_page = 2 * shape.numel() * PAGE * dtype.itemsize
        self.layers = [self._new_layer(0) for _ in range(self._layer_count)]
        self.clear()

    def clear(self) -> None:
        """Its memory is kept, as the system takes longer to hand out fresh memory than it takes to fill it."""
        self.size = 0  # in pages
        self.free: Pages = []
        self._holders: Counter[int] = Counter()

    def _new_layer(self, size: int) -> Layer:
        shape = 2, size, self.heads, PAGE, self.width
        if self.device.type != "cpu":
            keys, values = torch.empty(shape, device=self.device, dtype=self._dtype)
            return keys, values
        # NumPy asks Linux for huge pages, which are handed out seven times as fast.
        raw = torch.from_numpy(numpy.empty(math.prod(shape), f"i{self._dtype.itemsize}"))
        keys, values = raw.view(self._dtype).view(shape)
        return keys.view(size, self.heads, self.width, PAGE).mT, values

    @property
    def capacity(self) -> int:
        return len(self.layers[0][0])

    def reserve(self, size: int) -> None:
        """Room for so many pages. A layer at a time, so that there are never two whole tables."""
        for index, (keys, values) in enumerate(self.layers):
            if size > len(keys):
                self.layers[index] = new_keys, new_values = self._new_layer(size)
                new_keys[: self.size], new_values[: self.size] = keys[: self.size], values[: self.size]

    def grow(self, size: int) -> None:
        self.reserve(size)
        self.free[:0] = reversed(range(self.size, size))
        self.size = size

    def take(self) -> int:
        page = self.free.pop()
        self.hold([page])
        return page

    def hold(self, pages: Pages) -> None:
        self._holders.update(pages)

    def release(self, pages: Pages) -> None:
        self._holders.subtract(pages)
        self.free += [page for page in pages if not self._holders[page]]

    def copy(self, source: int, target: int) -> None:
        if source != target:
            for keys, values in self.layers:
                keys[target], values[target] = keys[source], values[source]

    def places(self, pages: list[Pages], positions: list[int]) -> Places:
        """Where each token goes, given its sequence's pages and its position."""
        found = [held[position // PAGE] for held, position in zip(pages, positions, strict=True)]
        return torch.tensor(found, device=self.device), torch.tensor(positions, device=self.device) % PAGE

    def write(self, layer: int, places: Places, key: Tensor, value: Tensor) -> None:
        """`key` and `value` are [heads, tokens, width]."""
        pages, slots = places
        for stored, new in zip(self.layers[layer], (key, value), strict=True):
            stored[pages, :, slots] = new.transpose(0, 1)

    def read(self, layer: int, pages: Pages, length: int) -> list[Tensor]:
        """A copy of one sequence's first keys and values, as [heads, length, width]."""
        return [torch.cat([stored[page] for page in pages], dim=1)[:, :length] for stored in self.layers[layer]]
