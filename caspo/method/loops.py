"""Finds repetition, which entropy mistakes for confidence."""

from collections.abc import Sequence
from typing import NamedTuple

from caspo.core.records import Step
from caspo.method.path import Steps, Taken

REPEATS = 3
SHORTEST_STEP = 8  # characters; "So:" may come any number of times
SHORTEST_RUN = 64  # tokens; a number may hold a long run of one digit
NEARBY = 16  # steps; in long thinking, "Let me check that." may come any number of times, far apart


class _Repetition(NamedTuple):
    looping: bool = False
    stale: int = 0  # how many of the latest steps have each come `REPEATS` times


def _ends_in_a_cycle(tokens: list[int]) -> bool:
    for period in range(1, len(tokens) // REPEATS + 1):
        run = max(SHORTEST_RUN, REPEATS * period)
        if run <= len(tokens) and tokens[-1] == tokens[-1 - period] and tokens[-run:-period] == tokens[period - run :]:
            return True
    return False


def _add(so_far: _Repetition, taken: Taken) -> _Repetition:
    repeated = len(taken.gaps) >= REPEATS - 1
    stale = so_far.stale + 1 if repeated else 0
    in_a_loop = repeated and len(taken.wording) >= SHORTEST_STEP and (taken.gaps[-1] < NEARBY or stale >= NEARBY)
    return _Repetition(so_far.looping or in_a_loop or _ends_in_a_cycle(taken.step.token_ids), stale)


def is_looping(steps: Sequence[Step]) -> bool:
    """A step keeps coming back at short intervals, or a long run of steps does, or the tokens within one do."""
    return Steps.of(steps).total(_add, _Repetition()).looping
