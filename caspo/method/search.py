"""CaT: best-first search over steps, guided by confidence.

Every path is decoded greedily. Where a step's least certain token had a close runner-up, a branch takes that token
instead. A path's weight is its odds against the greedy path times a power of its confidence. Both only fall as it
grows, so an open path's weight bounds what it can add to the vote, and the search stops once the open paths
together could not change the winner.

A small model miscalculates confidently, so a step with a false calculation loses most of its confidence, and offers a
branch at every token.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from caspo.core.records import Branch, Finish, Status, Step, Trace, text_of
from caspo.method.confidence import confidence_per_step, least_certain, path_confidence, wording
from caspo.method.loops import is_looping
from caspo.method.voting import Same, tally
from caspo.recipe.schema import ConfidenceSettings, SearchSettings


class Stepper(Protocol):
    async def finish_step(self, trace: Trace, start: int) -> tuple[Trace, Finish]:
        """Extends `trace` to the end of the step that starts at token `start`. "stop" means that more can follow."""
        ...

    def steps(self, trace: Trace) -> list[Step]: ...


@dataclass(eq=False)
class _Path:
    trace: Trace
    steps: list[Step] = field(default_factory=list)  # the closed ones
    odds: float = 1.0
    trust: float = 1.0  # what its false calculations leave of its confidence
    parent: int | None = None
    fork_step: int = 0
    status: Status = "abandoned"  # what an open path is if the search stops now
    answer: str | None = None


@dataclass
class Search:
    stepper: Stepper
    extract: Callable[[str], str | None]
    same: Same
    miscalculates: Callable[[str], bool]
    settings: SearchSettings
    confidence: ConfidenceSettings
    threshold: float
    _opened: list[_Path] = field(default_factory=list)
    _forks: list[_Path] = field(default_factory=list)
    _owners: dict[tuple[str, ...], _Path] = field(default_factory=dict)

    async def run(self) -> list[Branch]:
        self._forks.append(_Path(Trace()))
        while (candidates := self._candidates()) and not self._settled(candidates):
            path = max(candidates, key=self._weight)
            if path in self._forks:
                self._forks.remove(path)
                self._opened.append(path)
            trust = path.trust
            await self._advance(path)
            # Until there is an answer, the best path runs to its end or to a false calculation.
            while path.status == "abandoned" and path.trust == trust and not self._answered():
                await self._advance(path)
        return self._branches()

    def _weight(self, path: _Path) -> float:
        return float(path.odds * path.trust * path_confidence(path.steps, self.confidence) ** self.settings.sharpness)

    def _candidates(self) -> list[_Path]:
        budget = self.settings.paths - len(self._opened)
        forks = sorted(self._forks, key=self._weight, reverse=True)[:budget]
        return [path for path in self._opened if path.status == "abandoned"] + forks

    def _answered(self) -> bool:
        return any(path.status == "finished" and path.answer is not None for path in self._opened)

    def _settled(self, candidates: list[_Path]) -> bool:
        vote = tally(self._branches(), self.same)
        return self._answered() and vote.lead - vote.second >= sum(map(self._weight, candidates))

    async def _advance(self, path: _Path) -> None:
        before, decided = path.steps, len(path.trace)
        path.trace, finish = await self.stepper.finish_step(path.trace, sum(len(step.token_ids) for step in before))
        path.steps = self.stepper.steps(path.trace)
        path.status = self._status(path, finish)
        if path.status not in ("abandoned", "pruned", "merged"):
            path.answer = self.extract(text_of(path.steps))
        false = self.settings.miscalculation < 1 and self.miscalculates(text_of(path.steps[len(before) :]))
        doubt = self.settings.miscalculation if false else 1.0
        if path.status not in ("looping", "merged") and (new := range(decided, len(path.trace))):
            for position in new if false else [least_certain(path.trace, slice(new.start, new.stop))]:
                self._offer_fork(path, before, position, doubt)
        path.trust *= doubt

    def _status(self, path: _Path, finish: Finish) -> Status:
        if is_looping(path.steps):
            return "looping"
        if finish != "stop":
            return "finished" if finish == "end" else "truncated"
        owner = self._owners.setdefault(tuple(map(wording, path.steps)), path)
        if owner is not path:
            owner.odds += path.odds
            return "merged"
        if self._answered() and confidence_per_step(path.steps, self.confidence) < self.threshold:  # Equation 4
            return "pruned"
        return "abandoned"

    def _offer_fork(self, path: _Path, before: list[Step], position: int, doubt: float) -> None:
        odds = path.odds * math.exp(path.trace.runner_up_logprobs[position] - path.trace.logprobs[position])
        if odds >= (path.odds * doubt if doubt < 1 else self.settings.min_odds):
            trace, parent = path.trace.fork(position), self._opened.index(path)
            self._forks.append(_Path(trace, before, odds, path.trust, parent, len(before)))

    def _branches(self) -> list[Branch]:
        return [
            Branch(
                steps=path.steps,
                status=path.status,
                answer=path.answer,
                confidence=path.trust * path_confidence(path.steps, self.confidence),
                weight=self._weight(path) if path.status == "finished" else 0.0,
                parent=path.parent,
                fork_step=path.fork_step,
            )
            for path in self._opened
        ]
