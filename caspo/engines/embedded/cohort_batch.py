"""The general path's batch: only sequences of one length share a step, so the shortest go first and catch up.

Those that have met stay together as a cohort, with one cache. Prompts of different lengths are thus soon one batch.
"""

from dataclasses import dataclass
from itertools import accumulate, islice
from typing import Any

import torch
from torch import Tensor

from caspo.engines.embedded.batch import PREFILL_TOKENS, Batch, Sequence
from caspo.engines.embedded.caches import joined, rows_of
from caspo.engines.embedded.own_runner import OwnRunner
from caspo.models.codec import Codec

OLDEST_EVERY = 8  # steps; then the oldest sequence moves, so that a stream of short ones cannot hold it up for ever


@dataclass(eq=False)
class Cohort:
    """Row i of the cache holds all but the last token of `sequences[i]`."""

    sequences: list[Sequence]
    cache: Any

    @property
    def length(self) -> int:
        return len(self.sequences[0].tokens)


class CohortBatch(Batch):
    runner: OwnRunner

    def __init__(self, runner: OwnRunner, codec: Codec, max_sequences: int, max_bytes: int) -> None:
        super().__init__(runner, codec, max_sequences)
        self.max_bytes = max_bytes
        self.running: list[Sequence] = []  # oldest first; one that is in no cohort has yet to be read
        self.cohorts: list[Cohort] = []
        self._steps = 0

    def clear(self) -> None:
        self._steps = 0

    def _release(self, sequence: Sequence) -> None:
        self._keep([each for each in self.running if each is not sequence])

    def step(self) -> list[Sequence]:
        self._admit()
        self._steps += 1
        lengths = [len(each.tokens) for each in self.running]
        length = min(lengths) if self._steps % OLDEST_EVERY else lengths[0]
        met = [cohort for cohort in self.cohorts if cohort.length == length]
        self.cohorts = [cohort for cohort in self.cohorts if cohort.length != length]
        if length - 1 == self.runner.switch:  # their keys were rotated as a short sequence's
            met = []
        moving = [each for cohort in met for each in cohort.sequences]
        results = (
            [self.runner.read([each.tokens for each in moving], joined([each.cache for each in met]))] if met else []
        )
        cached = set(moving)
        unread = [each for each in self.running if len(each.tokens) == length and each not in cached]
        results += [self._prefill(unread)] if unread else []
        moving += unread
        self._extend(moving, torch.cat([logits for logits, _ in results]), list(range(len(moving))))
        if (cache := joined([cache for _, cache in results])) is not None:
            self.cohorts.append(Cohort(moving, cache))
        self._keep([each for each in self.running if not each.finish])
        return [each for each in moving if each.finish]

    def _prefill(self, sequences: list[Sequence]) -> tuple[Tensor, Any]:
        """Equal sequences, such as the samples of one prompt, are read once."""
        places: dict[tuple[int, ...], int] = {}
        rows = [places.setdefault(tuple(each.tokens), len(places)) for each in sequences]
        distinct, size = list(map(list, places)), max(PREFILL_TOKENS // len(sequences[0].tokens), 1)
        parts = [self.runner.read(distinct[first : first + size], None) for first in range(0, len(distinct), size)]
        return torch.cat([logits for logits, _ in parts])[rows], rows_of(joined([cache for _, cache in parts]), rows)

    def _admit(self) -> None:
        """As many as fit, oldest first. One that no longer fits goes back to the queue, and will be read again."""
        line = [*self.running, *islice(self.waiting, self.max_sequences - len(self.running))]
        totals = accumulate(self.runner.bytes_for(len(each.tokens)) for each in line)
        fitting = max(sum(total <= self.max_bytes for total in totals), 1)
        self.waiting.extendleft(reversed(self.running[fitting:]))
        for _ in range(fitting - len(self.running)):
            self.waiting.popleft()
        self._keep(line[:fitting])

    def _keep(self, running: list[Sequence]) -> None:
        self.running, staying = running, set(running)
        for cohort in list(self.cohorts):
            rows = [index for index, each in enumerate(cohort.sequences) if each in staying]
            if not rows:
                self.cohorts.remove(cohort)
            elif len(rows) < len(cohort.sequences):
                cohort.sequences, cohort.cache = [cohort.sequences[row] for row in rows], rows_of(cohort.cache, rows)
