"""CaT: best-first search over steps, guided by confidence.

Every path is decoded greedily, and a fork takes the runner-up at one token instead. The next fork goes where a path is
most in doubt, however deep that is. Finished paths vote, and the search stops once the vote is settled.

A small model miscalculates confidently, so a step with a false calculation costs its path most of its confidence.
"""

import heapq
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from caspo.core.records import Branch, Finish, Status, Step, Trace, text_of
from caspo.method.confidence import confidence_per_step, least_certain, path_confidence
from caspo.method.fitted import odds
from caspo.method.loops import is_looping
from caspo.method.path import Steps
from caspo.method.voting import Same, fitted_confidence, tally
from caspo.recipe.schema import ConfidenceSettings, SearchSettings

HOPELESS = 0.25  # with fitted confidence, a path is pruned under this share of the best finished path's


class Stepper(Protocol):
    async def advance(self, trace: Trace, before: Steps) -> tuple[Steps, Finish]:
        """Extends `trace`, in place, to the end of the step after `before`. "stop" means that more can follow."""
        ...


@dataclass(eq=False)
class _Path:
    trace: Trace
    steps: Steps = field(default_factory=Steps)  # the closed ones
    odds: float = 1.0  # against the greedy path, by the probabilities at its forks
    trust: float = 1.0  # what its false calculations leave of its confidence
    promise: float = 1.0  # orders the paths that wait
    parent: int | None = None
    fork_step: int = 0
    fork_at: int | None = None  # until it is opened, `trace` is its parent's, and this is where it will leave that
    status: Status | None = None  # None while it can go on
    answer: str | None = None


def _runner_up_odds(trace: Trace, position: int) -> float:
    return math.exp(trace.runner_up_logprobs[position] - trace.logprobs[position])


@dataclass
class Search:
    """By the paper's confidence, which ranks paths but is no probability."""

    stepper: Stepper
    extract: Callable[[str], str | None]
    same: Same
    miscalculates: Callable[[str], bool]
    settings: SearchSettings
    confidence: ConfidenceSettings
    threshold: float
    judged_whole: Callable[[Trace, list[Step]], list[Step]]  # the last word on the steps of a finished path
    _opened: list[_Path] = field(default_factory=list)
    _forks: list[_Path] = field(default_factory=list)
    _owners: dict[bytes, _Path] = field(default_factory=dict)

    async def run(self) -> list[Branch]:
        self._opened.append(_Path(Trace()))
        while (waiting := self._waiting()) and not (self._answered() and self._settled(waiting)):
            path = max(waiting, key=lambda each: each.promise)
            if path.fork_at is not None:
                self._forks.remove(path)
                self._opened.append(path)
                path.trace, path.fork_at = path.trace.fork(path.fork_at), None
            trust = path.trust
            while path.status is None and path.trust == trust:  # to its end, or to a false calculation
                await self._advance(path)
        return self._branches()

    def _waiting(self) -> list[_Path]:
        budget = self.settings.paths - len(self._opened)
        self._forks = heapq.nlargest(budget, self._forks, key=lambda each: each.promise)
        return [path for path in self._opened if path.status is None] + self._forks

    def _answered(self) -> bool:
        return any(path.status == "finished" and path.answer is not None for path in self._opened)

    def _confidence(self, path: _Path) -> float:
        return path.trust * path_confidence(path.steps, self.confidence)

    def _weight(self, path: _Path) -> float:
        """Its say in the vote. It only falls as the path grows, so it also bounds what an open path can add."""
        return float(path.odds * path.trust * path_confidence(path.steps, self.confidence) ** self.settings.sharpness)

    def _settled(self, waiting: list[_Path]) -> bool:
        vote = tally(self._branches(), self.same)
        return vote.lead - vote.second >= sum(map(self._weight, waiting))

    def _is_hopeless(self, path: _Path) -> bool:
        return confidence_per_step(path.steps, self.confidence) < self.threshold  # Equation 4

    def _fork_positions(self, path: _Path, new: range, false: bool) -> list[int]:
        if false:
            return [each for each in new if _runner_up_odds(path.trace, each) >= self.settings.miscalculation]
        position = least_certain(path.trace, slice(new.start, new.stop))
        return [position] if path.odds * _runner_up_odds(path.trace, position) >= self.settings.min_odds else []

    def _soundness(self, path: _Path, steps: Steps) -> float:
        """How far a fork after these steps can rely on them. A product of these confidences would only count them."""
        return path.trust

    async def _advance(self, path: _Path) -> None:
        before, decided = path.steps, len(path.trace)
        path.steps, finish = await self.stepper.advance(path.trace, before)
        path.status = self._status(path, finish)
        if path.status == "finished":
            path.steps = Steps(self.judged_whole(path.trace, list(path.steps)))
        if path.status in ("finished", "truncated", "looping"):
            path.answer = self.extract(text_of(path.steps))
        false = self.settings.miscalculation < 1 and self.miscalculates(text_of(path.steps[len(before) :]))
        if path.status not in ("looping", "merged") and (new := range(decided, len(path.trace))):
            self._offer_forks(path, before, new, false)
        if false:
            path.trust *= self.settings.miscalculation
        path.promise = path.odds * path.trust

    def _status(self, path: _Path, finish: Finish) -> Status | None:
        if is_looping(path.steps):
            return "looping"
        if finish != "stop":
            return "finished" if finish == "end" else "truncated"
        owner = self._owners.setdefault(path.steps.wording_key, path)
        if owner is not path:
            owner.odds += path.odds
            return "merged"
        return "pruned" if self._answered() and self._is_hopeless(path) else None

    def _offer_forks(self, path: _Path, before: Steps, new: range, false: bool) -> None:
        """A step is chosen by the chance that the first error lies in it, and a token by how close a call it was."""
        calls = {each: _runner_up_odds(path.trace, each) for each in self._fork_positions(path, new, false)}
        doubt = 1.0 if false else 1 - path.steps[-1].confidence
        closest = max(calls.values(), default=0) or 1
        stake = path.odds * self._soundness(path, before) * doubt
        for position in heapq.nlargest(self.settings.paths, calls, key=calls.__getitem__):
            fork = _Path(path.trace, before, path.odds * calls[position], path.trust, stake * calls[position] / closest)
            fork.parent, fork.fork_step, fork.fork_at = self._opened.index(path), len(before), position
            self._forks.append(fork)

    def _branches(self) -> list[Branch]:
        return [
            Branch(
                steps=list(path.steps),
                status=path.status or "abandoned",
                answer=path.answer,
                confidence=self._confidence(path),
                weight=self._weight(path) if path.status == "finished" else 0.0,
                parent=path.parent,
                fork_step=path.fork_step,
            )
            for path in self._opened
        ]


class FittedSearch(Search):
    """By fitted confidence: a path's is the chance that it is right, whatever the odds of its forks."""

    def _weight(self, path: _Path) -> float:
        return odds(self._confidence(path))

    def _settled(self, waiting: list[_Path]) -> bool:
        branches = self._branches()
        return fitted_confidence(branches, tally(branches, self.same)) >= self.settings.sure

    def _is_hopeless(self, path: _Path) -> bool:
        best = max(self._confidence(each) for each in self._opened if each.status == "finished")
        return self._confidence(path) < HOPELESS * best

    def _fork_positions(self, path: _Path, new: range, false: bool) -> list[int]:
        return list(new)

    def _soundness(self, path: _Path, steps: Steps) -> float:
        return path.trust * path_confidence(steps, self.confidence)


class RepairingSearch(FittedSearch):
    """Where confidence cannot tell a better path from a worse: it forks only until a path is whole and adds up."""

    def _settled(self, waiting: list[_Path]) -> bool:
        return any(path.status == "finished" and path.answer is not None and path.trust == 1 for path in self._opened)
