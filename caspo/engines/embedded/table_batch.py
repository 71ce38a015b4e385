"""The fast path's batch: sequences of any lengths share a step, and equal sequences share one row of it."""

from dataclasses import dataclass
from itertools import islice

from torch import Tensor

from caspo.engines.embedded.batch import PREFILL_TOKENS, Batch, Sequence
from caspo.engines.embedded.prefix_cache import PrefixCache
from caspo.engines.embedded.runner import Runner
from caspo.engines.embedded.states import StateShortcut, state_shortcut
from caspo.engines.embedded.table import PAGE, Pages, pages_for
from caspo.method.prefixes import common_length
from caspo.models.codec import Codec

WORTH_SHARING = 8  # a sequence waits one prefill for another's prefix if that saves this many tokens
HEADROOM = 128  # tokens that a row is expected to grow by, when deciding whether another fits
NEW_WORK_SHARE = 2 / 3  # of the memory; the rest keeps the prefixes that forks and later steps come back to
FIRST_PAGES = 256  # the table starts with these, and then grows only with the running rows
SIZE_OVER_RUNNING = 2  # the table's pages for each one of the running rows, as far as memory allows


@dataclass(eq=False)
class Row:
    """Equal sequences. The pages hold all but their last token, and only this row adds to the last page."""

    sequences: list[Sequence]
    pages: Pages

    def __len__(self) -> int:
        return len(self.sequences)

    @property
    def tokens(self) -> list[int]:
        return self.sequences[0].tokens


def _expected_pages(sequence: Sequence) -> int:
    return pages_for(len(sequence.tokens) + min(sequence.limit - len(sequence.trace), HEADROOM))


def _mostly_cached(sequence: Sequence, cached: int) -> bool:
    return 2 * cached > len(sequence.tokens)


class TableBatch(Batch):
    runner: Runner

    def __init__(self, runner: Runner, codec: Codec, max_sequences: int, max_bytes: int) -> None:
        super().__init__(runner, codec, max_sequences)
        self.table, self.max_pages = runner.table, max(max_bytes // runner.table.bytes_per_page, 1)
        self.cache = PrefixCache(self.table)
        self.rows: list[Row] = []  # oldest first
        self._shortcut: StateShortcut | None = None
        if runner.device.type == "cpu":  # where memory is taken only once it is written to
            self.table.reserve(self.max_pages)

    def _states(self, logits: Tensor) -> Tensor | None:
        shortcut = self._shortcut
        return shortcut.of_last_pass() if self.basis is not None and shortcut else super()._states(logits)

    def show_states(self, basis: Tensor) -> None:
        super().show_states(basis)
        self._shortcut = self._shortcut or state_shortcut(self.runner, basis)

    def clear(self) -> None:
        self.table.clear()
        self.cache = PrefixCache(self.table)

    def add(self, sequence: Sequence) -> None:
        """One that is mostly cached goes first, before others push its prefix out."""
        cached, _ = self.cache.lookup(tuple(sequence.tokens))
        self.waiting.insert(0 if _mostly_cached(sequence, cached) else len(self.waiting), sequence)

    def _release(self, sequence: Sequence) -> None:
        if row := next((row for row in self.rows if sequence in row.sequences), None):
            self._keep(row, [each for each in row.sequences if each is not sequence])

    def step(self) -> list[Sequence]:
        self._make_room()
        while self._admit():
            pass
        rows = list(self.rows)
        logits = self.runner.decode(
            [row.tokens[-1] for row in rows], [len(row.tokens) - 1 for row in rows], [row.pages for row in rows]
        )
        running = [sequence for row in rows for sequence in row.sequences]
        self._extend(running, logits, [index for index, row in enumerate(rows) for _ in row.sequences])
        for row in reversed(rows):
            going = [each for each in row.sequences if not each.finish]
            self._keep(row, [each for each in going if each.tokens[-1] == going[0].tokens[-1]])
        return [sequence for sequence in running if sequence.finish]

    def _remember(self, row: Row) -> None:
        self.cache.store(tuple(row.tokens[:-1]), row.pages)

    def _keep(self, row: Row, staying: list[Sequence]) -> None:
        """The row's other unfinished sequences queue first, and will find their prefix in the cache."""
        if len(staying) == len(row):
            return
        self._remember(row)
        self.waiting.extendleft(each for each in row.sequences if not each.finish and each not in staying)
        row.sequences = staying
        if not staying:
            self.rows.remove(row)
            self.table.release(row.pages)

    def _running_pages(self) -> set[int]:
        return set().union(*(row.pages for row in self.rows))

    def _new_page(self) -> int:
        """The table passes its limit only for a single sequence that is longer than all of it."""
        if not self.table.free:
            wanted = min(max(SIZE_OVER_RUNNING * len(self._running_pages()), FIRST_PAGES), self.max_pages)
            if wanted > self.table.capacity:
                self.table.reserve(min(2 * wanted, self.max_pages))
            if wanted > self.table.size:
                self.table.grow(wanted)
        while not self.table.free and self.cache:
            self.cache.forget_oldest()
        if not self.table.free:
            self.table.grow(self.table.size + pages_for(HEADROOM))
        return self.table.take()

    def _lengthen(self, row: Row) -> None:
        while len(row.pages) < pages_for(len(row.tokens)):
            row.pages.append(self._new_page())

    def _make_room(self) -> None:
        """For each row's next token. If there is too little, the newest rows go back to the queue."""
        while len(self.rows) > 1:
            lacking = sum(len(row.tokens) > PAGE * len(row.pages) for row in self.rows)
            if len(self._running_pages()) + lacking <= self.max_pages:
                break
            self._keep(self.rows[-1], [])
        for row in self.rows:
            self._lengthen(row)

    def _fits(self, sequence: Sequence, cached: int, prefix: Pages) -> bool:
        """Computing a lost prefix again costs far more than a smaller batch does, so room is left for rows to grow."""
        shared = prefix[: cached // PAGE]
        held = len(self._running_pages().union(shared))
        growth = sum(_expected_pages(row.sequences[0]) - len(row.pages) for row in self.rows)
        share = 1 if _mostly_cached(sequence, cached) else NEW_WORK_SHARE
        return not self.rows or held + growth + _expected_pages(sequence) - len(shared) <= share * self.max_pages

    def _open_row(self, sequence: Sequence, cached: int, prefix: Pages) -> Row:
        """It shares the prefix's full pages, and gets a copy of the last if it will add to that."""
        row = Row([sequence], prefix[: cached // PAGE])
        self.table.hold(row.pages)
        self.rows.append(row)
        self._lengthen(row)  # this may free the prefix's last page, but nothing is written before it is copied
        if cached % PAGE:
            self.table.copy(prefix[-1], row.pages[cached // PAGE])
        return row

    def _admit(self) -> bool:
        """Runs one prefill, and says whether another could admit more."""
        places = {tuple(row.tokens): row for row in self.rows} if self.waiting else {}
        unread: dict[Row, int] = {}  # with the number of tokens that each holds already
        for sequence in list(islice(self.waiting, self.max_sequences - sum(map(len, self.rows)))):
            tokens = tuple(sequence.tokens)
            cached = len(tokens) - 1
            if tokens in places:
                places[tokens].sequences.append(sequence)
            else:
                if sum(len(row.tokens) - held for row, held in unread.items()) > PREFILL_TOKENS:
                    break
                cached, prefix = self.cache.lookup(tokens[:-1])
                if any(common_length(tokens, row.tokens) >= cached + WORTH_SHARING for row in unread):
                    continue
                if not self._fits(sequence, cached, prefix):
                    break
                places[tokens] = self._open_row(sequence, cached, prefix)
                if cached < len(tokens) - 1:
                    unread[places[tokens]] = cached
            self.waiting.remove(sequence)
            if sequence.cached_tokens is None:
                sequence.cached_tokens = cached
        if unread:
            self.runner.prefill([(row.pages, held, row.tokens[held:-1]) for row, held in unread.items()])
            for row in unread:
                self._remember(row)
        return bool(unread)
