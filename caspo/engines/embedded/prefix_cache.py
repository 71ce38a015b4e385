"""The pages of sequences seen lately, found by their longest common prefix."""

from bisect import bisect_left, insort
from collections import OrderedDict

from caspo.engines.embedded.table import Pages, Table, pages_for
from caspo.method.prefixes import common_length

Tokens = tuple[int, ...]


class PrefixCache:
    """It holds pages of the table, and copies none. In sorted order, a sequence's best match is a neighbour."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._sorted: list[Tokens] = []
        self._pages: OrderedDict[Tokens, Pages] = OrderedDict()

    def __len__(self) -> int:
        return len(self._sorted)

    def _nearest(self, tokens: Tokens) -> tuple[int, Tokens]:
        at = bisect_left(self._sorted, tokens)
        neighbours = self._sorted[max(at - 1, 0) : at + 1]
        return max(((common_length(tokens, other), other) for other in neighbours), default=(0, ()))

    def lookup(self, tokens: Tokens) -> tuple[int, Pages]:
        """How many of the first tokens are held, and where. The last page may go on with another's tokens."""
        length, key = self._nearest(tokens)
        if not length:
            return 0, []
        self._pages.move_to_end(key)
        return length, self._pages[key][: pages_for(length)]

    def store(self, tokens: Tokens, pages: Pages) -> None:
        if self.lookup(tokens)[0] == len(tokens):
            return
        self._pages[tokens] = pages[: pages_for(len(tokens))]
        self._table.hold(self._pages[tokens])
        at = bisect_left(self._sorted, tokens)
        if at and tokens[: len(shorter := self._sorted[at - 1])] == shorter:
            self._remove(shorter)
        insort(self._sorted, tokens)

    def forget_oldest(self) -> None:
        self._remove(next(iter(self._pages)))

    def _remove(self, tokens: Tokens) -> None:
        self._table.release(self._pages.pop(tokens))
        del self._sorted[bisect_left(self._sorted, tokens)]
