"""Finds repetition, which entropy mistakes for confidence."""

from collections import Counter
from collections.abc import Sequence

from caspo.core.records import Step
from caspo.method.confidence import wording

REPEATS = 3
SHORTEST_STEP = 8  # characters; "So:" may come any number of times
SHORTEST_RUN = 64  # tokens; a number may hold a long run of one digit


def _ends_in_a_cycle(tokens: list[int]) -> bool:
    for period in range(1, len(tokens) // REPEATS + 1):
        run = max(SHORTEST_RUN, REPEATS * period)
        if run <= len(tokens) and tokens[-1] == tokens[-1 - period] and tokens[-run:-period] == tokens[period - run :]:
            return True
    return False


def is_looping(steps: Sequence[Step]) -> bool:
    counts = Counter(text for text in map(wording, steps) if len(text) >= SHORTEST_STEP)
    return max(counts.values(), default=0) >= REPEATS or any(_ends_in_a_cycle(step.token_ids) for step in steps)
