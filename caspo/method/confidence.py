"""Confidence of steps and paths, and the thresholds on it."""

import math
import sys
from collections.abc import Iterable, Sequence
from statistics import fmean

from caspo.core.records import Step, Trace
from caspo.method.fitted import StepModel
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


def wording(step: Step) -> str:
    """A step's text without its spacing: steps with the same wording are the same step."""
    return "".join(step.text.split())


def distinct(steps: Iterable[Step]) -> list[Step]:
    """A repeated step is always confident, so only its first occurrence counts."""
    first: dict[str, Step] = {}
    for step in steps:
        first.setdefault(wording(step), step)
    return list(first.values())


def path_confidence(steps: Sequence[Step], settings: ConfidenceSettings) -> float:
    """Equation 3, the product over steps; or Appendix C, from the mean entropy of all their tokens."""
    steps = distinct(steps)
    if settings.path == "product" or not steps:
        return _exp(sum(math.log(step.confidence) for step in steps))
    return _exp(-fmean([step.entropy for step in steps], [len(step.token_ids) for step in steps]))


def confidence_per_step(steps: Sequence[Step], settings: ConfidenceSettings) -> float:
    """What Equation 4 compares with τ. Taking the root allows for depth: a long product is always small."""
    depth = len(distinct(steps)) if settings.path == "product" else 1
    return float(path_confidence(steps, settings) ** (1 / max(depth, 1)))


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
        min(confidence_per_step(steps[:depth], settings) for depth in range(1, len(steps) + 1))
        for steps in right_solutions
        if steps
    ]
    return quantile(lowest, 1 - KEPT_BY_SEARCH)
