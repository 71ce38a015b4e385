"""How far the best round's confidence can be acted on, over the test sets together."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import ceil

from caspo.evaluation.metrics import calibration_error
from caspo.report.charts import Point
from caspo.report.evidence import Evidence, Result

SERVED = ("cat", "greedy")  # a model answers by the first unless it is told otherwise
CURVE_POINTS = 20


@dataclass(frozen=True)
class Pooled:
    """One round's answers by one strategy."""

    results: Sequence[Result]
    confidences: list[float]
    right: list[float]

    @property
    def strategy(self) -> str:
        return str(self.results[0]["strategy"])

    @property
    def kind(self) -> str:
        return "fitted" if self.results[0].get("fitted") else "the paper’s"

    @property
    def ece(self) -> float:
        return calibration_error(self.confidences, self.right)

    @property
    def answered(self) -> int | None:
        """None without a bound on the error."""
        if any("coverage" not in each for each in self.results):
            return None
        return round(sum(each["coverage"] * each["n"] for each in self.results))

    @property
    def answered_error(self) -> float:
        errors = sum(each["coverage"] * each["n"] * (each["answered_error"] or 0) for each in self.results)
        return round(errors) / (self.answered or 1)

    def coverage_curve(self) -> list[Point]:
        """The share that a threshold answers, and the accuracy among those. No threshold parts equal confidences."""
        ranked = sorted(zip(self.confidences, self.right, strict=True), reverse=True)
        total, rights = len(ranked), list(accumulate(right for _, right in ranked))
        possible = [count for count in range(1, total) if ranked[count][0] < ranked[count - 1][0]] + [total]
        wanted = (ceil(total * step / CURVE_POINTS) for step in range(1, CURVE_POINTS + 1))
        counts = dict.fromkeys(next(count for count in possible if count >= least) for least in wanted)
        return [(count / total, rights[count - 1] / count) for count in counts]


def pooled(evidence: Evidence, results: Sequence[Result]) -> Pooled:
    outcomes = list(map(evidence.outcomes, results))
    confidences = [value for each in outcomes for value in each.confidences]
    return Pooled(results, confidences, [value for each in outcomes for value in each.right])


def served(evidence: Evidence) -> list[Pooled]:
    """Those of the strategies that a model is served with, the default first, on which the best round was tested."""
    ways = ((evidence.best["round"], strategy) for strategy in SERVED)
    return [pooled(evidence, evidence.common_ways[way]) for way in ways if way in evidence.common_ways]
