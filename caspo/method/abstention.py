"""The confidence from which a model answers, if the error among answered questions must stay under a limit.

This is Learn then Test (Angelopoulos et al., 2021): each threshold's error is put to an exact binomial test, in an
order that does not depend on which answers are right.
"""

import math
from collections.abc import Sequence
from itertools import accumulate

RISK = 0.1  # the chance, over validation sets, that a threshold's true error is above the limit

Outcome = tuple[float, bool]  # an answer's confidence, and whether it was right


def chance_of_so_few(errors: int, count: int, rate: float) -> float:
    """Of at most this many errors in `count` answers, if each is wrong with probability `rate`."""
    return sum(
        math.exp(
            math.lgamma(count + 1)
            - math.lgamma(wrong + 1)
            - math.lgamma(count - wrong + 1)
            + wrong * math.log(rate)
            + (count - wrong) * math.log1p(-rate)
        )
        for wrong in range(errors + 1)
    )


def fewest_answers(max_error: float, risk: float = RISK) -> int:
    """That many, all right, are the least evidence that can pass the test."""
    return math.ceil(math.log(risk) / math.log1p(-max_error))


def answering_threshold(outcomes: Sequence[Outcome], max_error: float) -> float | None:
    """The lowest confidence at which the bound is shown to hold, or None if it is shown at none.

    Tests walk down the ranking until one fails. One early error would end a single walk, so several begin, each twice
    as far down as the last, and they share the risk.
    """
    ranked = sorted(outcomes, key=lambda outcome: outcome[0], reverse=True)
    errors = list(accumulate(not right for _, right in ranked))
    # A threshold takes in every answer that ties with it, and none that is sure to be wrong.
    confidences = [confidence for confidence, _ in ranked] + [0.0]
    counts = [count for count in range(1, len(confidences)) if confidences[count] < confidences[count - 1]]
    walks = max((len(ranked) // fewest_answers(max_error)).bit_length() - 1, 1)
    risk, passed = RISK / walks, 0
    for walk in range(walks):
        start = fewest_answers(max_error, risk) * 2**walk
        for count in (count for count in counts if count >= start):
            if count > passed and chance_of_so_few(errors[count - 1], count, max_error) > risk:
                break
            passed = max(passed, count)
    return confidences[passed - 1] if passed else None
