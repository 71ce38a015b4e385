"""Keys and values of sequences seen lately, found by their longest common prefix."""

from bisect import bisect_left, insort
from collections import OrderedDict

from torch import Tensor

from caspo.method.prefixes import common_length

Tokens = tuple[int, ...]


class PrefixCache:
    """States are [2, layers, heads, tokens, width]. In sorted order, a sequence's best match is a neighbour."""

    def __init__(self, max_tokens: int) -> None:
        self._room = max_tokens
        self._sorted: list[Tokens] = []
        self._states: OrderedDict[Tokens, Tensor] = OrderedDict()

    def _nearest(self, tokens: Tokens) -> tuple[int, Tokens]:
        at = bisect_left(self._sorted, tokens)
        neighbours = self._sorted[max(at - 1, 0) : at + 1]
        return max(((common_length(tokens, other), other) for other in neighbours), default=(0, ()))

    def lookup(self, tokens: Tokens) -> tuple[int, Tensor | None]:
        length, key = self._nearest(tokens)
        if not length:
            return 0, None
        self._states.move_to_end(key)
        return length, self._states[key][..., :length, :]

    def store(self, tokens: Tokens, state: Tensor) -> None:
        if self.lookup(tokens)[0] == len(tokens):
            return
        at = bisect_left(self._sorted, tokens)
        if at and tokens[: len(shorter := self._sorted[at - 1])] == shorter:
            self._remove(shorter)
        insort(self._sorted, tokens)
        self._states[tokens] = state
        self._room -= len(tokens)
        while self._room < 0 and len(self._states) > 1:
            self._remove(next(iter(self._states)))

    def _remove(self, tokens: Tokens) -> None:
        del self._states[tokens], self._sorted[bisect_left(self._sorted, tokens)]
        self._room += len(tokens)
