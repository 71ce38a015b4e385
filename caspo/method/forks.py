"""Forks: Algorithm 1 with the final answer as the critic.

A fork takes the runner-up at one token of a greedy solution. Its odds are the runner-up's probability over the greedy
token's, times the odds of the path that it leaves. A wrong solution is mended by finishing its likeliest forks until
one is right. A right solution is unsure where its likeliest fork lies.
"""

import heapq
import math
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass

from caspo.records import Trace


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
class Outcome:
    fork: Fork
    solution: Trace
    right: bool


def forks_of(trace: Trace, start: int = 0, odds: float = 1.0) -> Iterator[Fork]:
    """One at each token from `start`, for a path that has these `odds`."""
    for position in range(start, len(trace)):
        yield Fork(trace, position, odds * math.exp(trace.runner_up_logprobs[position] - trace.logprobs[position]))


def closest_call(solution: Trace, min_odds: float) -> Fork | None:
    """Where a right solution came nearest to going another way, unless it is sure throughout."""
    fork = max(forks_of(solution), key=lambda each: each.odds)
    return fork if fork.odds >= min_odds else None


async def mend(
    wrong: Trace, finish: Callable[[Trace], Awaitable[Trace]], is_right: Callable[[list[int]], bool], limit: int
) -> list[Outcome]:
    """The forks tried, likeliest first, of which only the last can be right. A wrong fork may be forked in turn."""
    tried: list[Outcome] = []
    waiting = list(forks_of(wrong))
    while waiting and len(tried) < limit:
        fork, *waiting = heapq.nlargest(limit, waiting, key=lambda each: each.odds)
        solution = await finish(fork.opening)
        tried.append(Outcome(fork, solution, is_right(solution.token_ids)))
        if tried[-1].right:
            break
        waiting += forks_of(solution, fork.position + 1, fork.odds)
    return tried
