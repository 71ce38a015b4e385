"""The steps of a path that grows one step at a time, at a cost that does not grow with the path."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import islice
from typing import Any, overload

from caspo.core.records import Step


def wording(step: Step) -> str:
    """A step's text without its spacing: steps with the same wording are the same step."""
    return "".join(step.text.split())


@dataclass(frozen=True)
class Taken:
    """A step at its place in a path."""

    step: Step
    wording: str
    gaps: tuple[int, ...]  # how many steps ago the same wording last came, and the time before, if it did


@dataclass
class _Record:
    """It is only ever added to, so a path shares it with its own beginnings."""

    taken: list[Taken] = field(default_factory=list)
    places: dict[str, list[int]] = field(default_factory=dict)  # by wording
    totals: dict[object, list[Any]] = field(default_factory=dict)  # by function, after 0, 1, 2... steps

    def add(self, step: Step) -> None:
        words, place = wording(step), len(self.taken)
        earlier = self.places.setdefault(words, [])
        self.taken.append(Taken(step, words, tuple(place - each for each in reversed(earlier[-2:]))))
        earlier.append(place)


def _count_tokens(tokens: int, taken: Taken) -> int:
    return tokens + len(taken.step.token_ids)


def _digest_wording(digest: bytes, taken: Taken) -> bytes:
    return blake2b(digest + taken.wording.encode()).digest()


def _digest_tokens(digest: bytes, taken: Taken) -> bytes:
    return blake2b(digest + repr(taken.step.token_ids).encode()).digest()


class Steps(Sequence[Step]):
    """It never changes: `plus` and `first` give new ones."""

    def __init__(self, steps: Iterable[Step] = ()) -> None:
        self._record = _Record()
        for step in steps:
            self._record.add(step)
        self._length = len(self._record.taken)

    @staticmethod
    def of(steps: Sequence[Step]) -> "Steps":
        return steps if isinstance(steps, Steps) else Steps(steps)

    def first(self, count: int) -> "Steps":
        beginning = Steps()
        beginning._record, beginning._length = self._record, count
        return beginning

    def plus(self, steps: Iterable[Step]) -> "Steps":
        if self._length < len(self._record.taken):  # another path has gone on from here
            return Steps([*self, *steps])
        for step in steps:
            self._record.add(step)
        return self.first(len(self._record.taken))

    def total[Total](self, add: Callable[[Total, Taken], Total], start: Total) -> Total:
        """As `functools.reduce`, but each step is added only once, however often the total is asked for."""
        totals: list[Total] = self._record.totals.setdefault(add, [start])
        while len(totals) <= self._length:
            totals.append(add(totals[-1], self._record.taken[len(totals) - 1]))
        return totals[self._length]

    @property
    def tokens(self) -> int:
        return self.total(_count_tokens, 0)

    @property
    def wording_key(self) -> bytes:
        """Equal for paths whose steps have the same wording."""
        return self.total(_digest_wording, b"")

    @property
    def token_key(self) -> bytes:
        """Equal for paths whose steps have the same tokens."""
        return self.total(_digest_tokens, b"")

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Step]:
        return (taken.step for taken in islice(self._record.taken, self._length))

    @overload
    def __getitem__(self, at: int) -> Step: ...
    @overload
    def __getitem__(self, at: slice) -> list[Step]: ...
    def __getitem__(self, at: int | slice) -> Step | list[Step]:
        places, taken = range(self._length), self._record.taken
        return [taken[place].step for place in places[at]] if isinstance(at, slice) else taken[places[at]].step
