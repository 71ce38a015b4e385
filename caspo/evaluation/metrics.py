"""Accuracy with intervals, calibration and ranking quality."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import fmean

from caspo.core.records import Attempt, Label

Z = 1.959964  # for 95% intervals
BINS = 10
COLLAPSE = 0.2  # this much of a fall in the share of finished answers means a broken model


def wilson_interval(share: float, count: int) -> tuple[float, float]:
    centre, spread = share + Z**2 / (2 * count), Z * sqrt(share * (1 - share) / count + Z**2 / (4 * count**2))
    scale = 1 + Z**2 / count
    return max(min((centre - spread) / scale, share), 0.0), min(max((centre + spread) / scale, share), 1.0)


def paired_difference(before: Sequence[float], after: Sequence[float]) -> tuple[float, tuple[float, float]]:
    """The mean change on the same problems, and its 95% interval.

    Half a problem is added to each of the four outcomes (Agresti and Min), so that a few problems with no
    disagreement do not pass for certainty.
    """
    changes = [new - old for old, new in zip(before, after, strict=True)]
    count = len(changes) + 2
    mean = sum(changes) / count
    spread = Z * sqrt(((sum(change**2 for change in changes) + 1) / count - mean**2) / count)
    return fmean(changes), (max(mean - spread, -1.0), min(mean + spread, 1.0))


def clearly_worse(before: Sequence[Attempt], after: Sequence[Attempt]) -> bool:
    """Whether accuracy fell by more than chance explains, or the model broke in a way that low accuracy would hide."""

    def finished(attempts: Sequence[Attempt]) -> list[float]:
        return [float(each.answer is not None and each.branches[each.best].status == "finished") for each in attempts]

    _, (_, accuracy) = paired_difference([each.score for each in before], [each.score for each in after])
    _, (_, finishing) = paired_difference(finished(before), finished(after))
    return accuracy < 0 or finishing < -COLLAPSE


@dataclass(frozen=True)
class Bin:
    confidence: float
    accuracy: float
    count: int


def reliability(confidences: Sequence[float], scores: Sequence[float]) -> list[Bin]:
    """The occupied ones of ten equal bins of confidence."""
    bins: dict[int, list[tuple[float, float]]] = {}
    for confidence, score in zip(confidences, scores, strict=True):
        bins.setdefault(min(int(confidence * BINS), BINS - 1), []).append((confidence, score))
    rows = (bins[index] for index in sorted(bins))
    return [Bin(fmean(pair[0] for pair in row), fmean(pair[1] for pair in row), len(row)) for row in rows]


def calibration_error(confidences: Sequence[float], scores: Sequence[float]) -> float:
    return sum(each.count * abs(each.confidence - each.accuracy) for each in reliability(confidences, scores)) / len(
        scores
    )


def auc(outcomes: Iterable[tuple[float, bool]]) -> float | None:
    """The chance that something right is more confident than something wrong; None unless there are both."""
    listed = list(outcomes)
    right = [confidence for confidence, is_right in listed if is_right]
    wrong = sorted(confidence for confidence, is_right in listed if not is_right)
    if not right or not wrong:
        return None
    return fmean(bisect_left(wrong, value) + bisect_right(wrong, value) for value in right) / (2 * len(wrong))


def step_auc(steps: Iterable[tuple[float, Label | None]]) -> float | None:
    return auc((confidence, label == "correct") for confidence, label in steps if label in ("correct", "wrong"))
