"""The fast path's batch: sequences of any lengths share a step, and equal sequences share one row of the table."""

from caspo.engines.embedded.batch import PREFILL_TOKENS, Batch, Sequence
from caspo.engines.embedded.prefix_cache import PrefixCache
from caspo.engines.embedded.runner import Runner
from caspo.method.prefixes import common_length
from caspo.models.codec import Codec

WORTH_SHARING = 8  # a sequence waits one prefill for another's prefix if that saves this many tokens
LENGTH_STEP = 32


class TableBatch(Batch):
    """Row i of the runner's table holds all but the last token of the sequences in `rows[i]`."""

    runner: Runner

    def __init__(self, runner: Runner, codec: Codec, max_sequences: int, max_bytes: int) -> None:
        super().__init__(runner, codec, max_sequences)
        self.table, self.max_tokens = runner.table, max_bytes // runner.table.bytes_per_token
        self.cache = PrefixCache(self.max_tokens // 2)
        self.rows: list[list[Sequence]] = []

    def clear(self) -> None:
        self.cache = PrefixCache(self.max_tokens // 2)
        self.table.resize(0, 0, 0)

    def add(self, sequence: Sequence) -> None:
        """One that is mostly cached goes first, before others push its prefix out."""
        cached, _ = self.cache.lookup(tuple(sequence.tokens))
        self.waiting.insert(0 if 2 * cached > len(sequence.tokens) else len(self.waiting), sequence)

    def _release(self, sequence: Sequence) -> None:
        if (index := next((at for at, row in enumerate(self.rows) if sequence in row), None)) is not None:
            self._keep(index, [each for each in self.rows[index] if each is not sequence])

    def step(self) -> list[Sequence]:
        self._fit_table()
        while self._admit():
            pass
        leaders = [row[0].tokens for row in self.rows]
        logits = self.runner.decode([tokens[-1] for tokens in leaders], [len(tokens) - 1 for tokens in leaders])
        running = [sequence for row in self.rows for sequence in row]
        if len(running) > len(self.rows):
            logits = logits[[index for index, row in enumerate(self.rows) for _ in row]]
        self._extend(running, logits)
        for index in reversed(range(len(self.rows))):
            row = [each for each in self.rows[index] if not each.finish]
            self._keep(index, [each for each in row if each.tokens[-1] == row[0].tokens[-1]])
        return [sequence for sequence in running if sequence.finish]

    def _remember(self, index: int) -> None:
        held = tuple(self.rows[index][0].tokens[:-1])
        self.cache.store(held, self.table.read(index, len(held)))

    def _keep(self, index: int, staying: list[Sequence]) -> None:
        """The row's other unfinished sequences queue first, and will find their prefix in the cache."""
        if len(staying) == len(self.rows[index]):
            return
        self._remember(index)
        self.waiting.extendleft(each for each in self.rows[index] if not each.finish and each not in staying)
        self.rows[index] = staying or self.rows[-1]
        if not staying:
            self.rows.pop()
            if index < len(self.rows):
                self.table.move(len(self.rows), index)

    def _next_in_line(self) -> list[Sequence]:
        room = self.max_sequences - sum(map(len, self.rows))
        return [self.waiting[index] for index in range(min(room, len(self.waiting)))]

    def _fit_table(self) -> None:
        """Longer rows mean fewer of them: those that no longer fit go back to the queue."""
        sequences = [row[0] for row in self.rows] + self._next_in_line()
        needed = max(len(each.tokens) for each in sequences)
        length = self.table.length
        if not length // 3 <= needed <= length:
            length = (needed + needed // 8) // LENGTH_STEP * LENGTH_STEP + LENGTH_STEP
        rows = max(min(1 << (len(sequences) - 1).bit_length(), self.max_tokens // length), 1)
        if length != self.table.length or rows > self.table.rows:
            while len(self.rows) > rows:
                self._keep(len(self.rows) - 1, [])
            self.table.resize(rows, length, len(self.rows))

    def _admit(self) -> bool:
        """Runs one prefill, and says whether another could admit more."""
        places = {tuple(row[0].tokens): row for row in self.rows} if self.waiting else {}
        chunks: list[tuple[int, int, list[int]]] = []
        for sequence in self._next_in_line():
            tokens = tuple(sequence.tokens)
            cached = len(tokens) - 1
            if tokens not in places:
                if len(self.rows) == self.table.rows or sum(len(chunk) for *_, chunk in chunks) > PREFILL_TOKENS:
                    break
                cached, state = self.cache.lookup(tokens[:-1])
                coming = (common_length(tokens, self.rows[index][0].tokens) for index, *_ in chunks)
                if len(tokens) > self.table.length or any(length >= cached + WORTH_SHARING for length in coming):
                    continue
                if state is not None:
                    self.table.write(len(self.rows), state)
                if missing := sequence.tokens[cached:-1]:
                    chunks.append((len(self.rows), cached, missing))
                self.rows.append(places.setdefault(tokens, []))
            places[tokens].append(sequence)
            self.waiting.remove(sequence)
            if sequence.cached_tokens is None:
                sequence.cached_tokens = cached
        if chunks:
            self.runner.prefill(chunks)
            for index, *_ in chunks:
                self._remember(index)
        return bool(chunks)
