"""Confidence of steps and paths, and the thresholds on it."""

import math
import sys
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from caspo.core.records import Step, Trace
from caspo.method.fitted import StepModel
from caspo.method.path import Steps, Taken
from caspo.recipe.schema import ConfidenceSettings

KEPT_BY_SEARCH = 0.95  # the share of right solutions that an `auto` threshold leaves unpruned


def _exp(value: float) -> float:
    return max(math.exp(value), sys.float_info.min)


def entropy_confidence(trace: Trace) -> float:
    """Equation 1, turned into a number in (0, 1] that grows with certainty."""
    return _exp(-fmean(trace.entropies))


def probability_confidence(trace: Trace) -> float:
    """Equation 6: the product of the tokens' probabilities."""
    return _exp(sum(trace.logprobs))


def measure_steps(
    trace: Trace, pieces: list[str], spans: list[slice], settings: ConfidenceSettings, fitted: StepModel | None = None
) -> list[Step]:
    unfitted = entropy_confidence if settings.step == "entropy" else probability_confidence
    aggregate = fitted.confidence if fitted else unfitted
    parts = [("".join(pieces[span]), trace[span]) for span in spans]
    return [Step(text, part.token_ids, fmean(part.entropies), aggregate(part)) for text, part in parts]


class _Sums(NamedTuple):
    steps: int = 0
    log_confidence: float = 0.0
    tokens: int = 0
    entropy: float = 0.0


def _add_if_new(sums: _Sums, taken: Taken) -> _Sums:
    """A repeated step is always confident, so only its first occurrence counts."""
    if taken.gaps:
        return sums
    step, tokens = taken.step, len(taken.step.token_ids)
    log_confidence = sums.log_confidence + math.log(step.confidence)
    return _Sums(sums.steps + 1, log_confidence, sums.tokens + tokens, sums.entropy + tokens * step.entropy)


def _sums(steps: Sequence[Step]) -> _Sums:
    return Steps.of(steps).total(_add_if_new, _Sums())


def path_confidence(steps: Sequence[Step], settings: ConfidenceSettings) -> float:
    """Equation 3, the product over steps; or Appendix C, from the mean entropy of all their tokens."""
    sums = _sums(steps)
    return _exp(sums.log_confidence if settings.path == "product" or not steps else -sums.entropy / sums.tokens)


def confidence_per_step(steps: Sequence[Step], settings: ConfidenceSettings) -> float:
    """What Equation 4 compares with τ. Taking the root allows for depth: a long product is always small."""
    if settings.path != "product":
        return path_confidence(steps, settings)
    sums = _sums(steps)
    return _exp(sums.log_confidence / max(sums.steps, 1))


def least_certain(trace: Trace, span: slice) -> int:
    """The position in `span` with the highest entropy."""
    return max(range(span.start, span.stop), key=trace.entropies.__getitem__)


def quantile(values: Iterable[float], share: float) -> float:
    """The value that `share` of the values lie under; 0 if there are none."""
    ordered = sorted(values)
    return ordered[min(int(share * len(ordered)), len(ordered) - 1)] if ordered else 0.0


def fit_search_threshold(right_solutions: Iterable[Sequence[Step]], settings: ConfidenceSettings) -> float:
    """The highest τ that would prune few of these solutions at any depth."""
    lowest = [
        min(confidence_per_step(steps.first(depth), settings) for depth in range(1, len(steps) + 1))
        for steps in map(Steps.of, right_solutions)
        if steps
    ]
    return quantile(lowest, 1 - KEPT_BY_SEARCH)
