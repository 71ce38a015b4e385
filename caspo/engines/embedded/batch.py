"""Continuous batching: sequences join and leave between decode steps, and equal sequences share one row."""

import random
from collections import deque
from dataclasses import dataclass, field

import torch
from torch import Tensor

from caspo.core.errors import CaspoError
from caspo.core.records import Finish, Trace
from caspo.engines.embedded.prefix_cache import PrefixCache
from caspo.engines.embedded.runner import Runner
from caspo.engines.embedded.sampling import draw
from caspo.engines.measure import measure
from caspo.engines.probe import load_probe, scores_of
from caspo.engines.protocol import Request
from caspo.method.prefixes import common_length
from caspo.models.codec import Codec

PREFILL_TOKENS = 2048  # per forward pass
WORTH_SHARING = 8  # a sequence waits one prefill for another's prefix if that saves this many tokens
LENGTH_STEP = 32


@dataclass(eq=False)
class Sequence:
    request: Request
    limit: int  # tokens to generate at most
    trace: Trace = field(default_factory=Trace)
    cached_tokens: int | None = None
    finish: Finish | None = None

    def __post_init__(self) -> None:
        self.tokens = list(self.request.prompt_ids)
        self.random = random.Random(self.request.seed)


def traces_of(logits: Tensor, chosen: Tensor, probe: Tensor | None = None) -> Trace:
    """One entry for each row of logits."""
    measured = measure(logits)
    if not measured.entropy.isfinite().all():
        raise CaspoError("The model returned no numbers. Check its weights, and use dtype bfloat16 or float32.")
    columns = [column.tolist() for column in (chosen, measured.entropy, *measured.of(chosen))]
    if probe is not None:
        scores = scores_of(logits, probe).cpu()
        columns.append(scores.tolist() if scores.dim() == 1 else list(scores))
    return Trace(*columns)


class Batch:
    """Row i of the runner's table holds all but the last token of the sequences in `rows[i]`."""

    def __init__(self, runner: Runner, codec: Codec, max_sequences: int, max_tokens: int) -> None:
        self.runner, self.table, self.codec = runner, runner.table, codec
        self.max_sequences, self.max_tokens = max_sequences, max_tokens
        self.cache = PrefixCache(max_tokens // 2)
        self.probe, _ = load_probe(codec.folder, runner.device)
        self.waiting: deque[Sequence] = deque()
        self.rows: list[list[Sequence]] = []

    def clear(self) -> None:
        """Back to an empty table and cache. No sequence may be running."""
        self.cache = PrefixCache(self.max_tokens // 2)
        self.table.resize(0, 0, 0)

    def add(self, sequence: Sequence) -> None:
        """One that is mostly cached goes first, before others push its prefix out."""
        cached, _ = self.cache.lookup(tuple(sequence.tokens))
        self.waiting.insert(0 if 2 * cached > len(sequence.tokens) else len(self.waiting), sequence)

    def drop(self, sequence: Sequence) -> None:
        """Between steps, for a sequence that nobody waits for any more."""
        sequence.finish = "stop"
        if sequence in self.waiting:
            self.waiting.remove(sequence)
        elif (index := next((at for at, row in enumerate(self.rows) if sequence in row), None)) is not None:
            with torch.inference_mode():
                self._keep(index, [each for each in self.rows[index] if each is not sequence])

    def step(self) -> list[Sequence]:
        """Generates one token for every sequence that fits, and returns those that finished."""
        self._fit_table()
        while self._admit():
            pass
        leaders = [row[0].tokens for row in self.rows]
        logits = self.runner.decode([tokens[-1] for tokens in leaders], [len(tokens) - 1 for tokens in leaders])
        running = [sequence for row in self.rows for sequence in row]
        if len(running) > len(self.rows):
            logits = logits[[index for index, row in enumerate(self.rows) for _ in row]]
        chosen = draw(logits, [each.request for each in running], [each.random.random() for each in running])
        drawn = traces_of(logits, chosen, self.probe)
        for index, sequence in enumerate(running):
            for name, column in vars(sequence.trace).items():
                column += getattr(drawn, name)[index : index + 1]
            sequence.tokens.append(drawn.token_ids[index])
            sequence.finish = self._finish(sequence)
        for index in reversed(range(len(self.rows))):
            row = [each for each in self.rows[index] if not each.finish]
            self._keep(index, [each for each in row if each.tokens[-1] == row[0].tokens[-1]])
        return [sequence for sequence in running if sequence.finish]

    def _finish(self, sequence: Sequence) -> Finish | None:
        generated, stop = sequence.trace.token_ids, sequence.request.stop
        if generated[-1] in self.codec.end_ids:
            return "end"
        if stop:
            recent = generated[-max(len(text.encode()) for text in stop) - 1 :]
            tail = self.codec.tokenizer.decode(recent, skip_special_tokens=True)
            if any(text in tail for text in stop):
                return "stop"
        return "length" if len(generated) >= sequence.limit else None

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
