"""Forks: Algorithm 1 with the final answer as the critic.

A fork takes the runner-up at one token of a greedy solution. Its odds are the runner-up's probability over the greedy
token's, times the odds of the path that it leaves. A wrong solution is mended by finishing its likeliest forks until
one is right. A right solution is unsure where its likeliest fork lies.

A right answer can be luck. So a solution with a step that is known to be false is not right, whatever its answer, and
it is not forked after that step, since every such fork would keep it.
"""

import heapq
import math
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import dataclass

from caspo.core.records import Trace


@dataclass(frozen=True)
class Fork:
    parent: Trace
    position: int
    odds: float

    @property
    def opening(self) -> Trace:
        """Up to and including the runner-up."""
        return self.parent.fork(self.position)


@dataclass(frozen=True)
class Graded:
    trace: Trace
    right: bool
    forkable: int  # its tokens up to the end of the first step that is known to be false, or all of them


def forks_of(path: Graded, start: int = 0, odds: float = 1.0) -> Iterator[Fork]:
    """One at each forkable token from `start`, for a path that has these `odds`."""
    trace = path.trace
    for position in range(start, path.forkable):
        yield Fork(trace, position, odds * math.exp(trace.runner_up_logprobs[position] - trace.logprobs[position]))


def closest_call(solution: Graded, min_odds: float) -> Fork | None:
    """Where a right solution came nearest to going another way, unless it is sure throughout."""
    fork = max(forks_of(solution), key=lambda each: each.odds)
    return fork if fork.odds >= min_odds else None


def _likeliest(count: int, forks: Iterable[Fork]) -> list[Fork]:
    return heapq.nlargest(count, forks, key=lambda each: each.odds)


async def mend(wrong: Graded, finish: Callable[[Trace], Awaitable[Graded]], limit: int) -> list[tuple[Fork, Graded]]:
    """The forks tried, likeliest first, of which only the last can be right. A wrong fork may be forked in turn."""
    tried: list[tuple[Fork, Graded]] = []
    waiting = _likeliest(limit, forks_of(wrong))
    while waiting and len(tried) < limit:
        fork, *waiting = _likeliest(limit, waiting)
        outcome = await finish(fork.opening)
        tried.append((fork, outcome))
        if outcome.right:
            break
        waiting += _likeliest(limit, forks_of(outcome, fork.position + 1, fork.odds))
    return tried
