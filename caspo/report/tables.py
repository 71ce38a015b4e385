"""A run's test results, laid out for its tables."""

from dataclasses import dataclass
from typing import Any

from caspo.core.dotted import flatten
from caspo.report.evidence import Change, Evidence, Result


@dataclass(frozen=True)
class Line:
    result: Result
    on_start: Change | None  # against round 0's greedy answers
    on_greedy: Change | None  # against its own round's, which is what the strategy adds


def lines(evidence: Evidence, benchmark: str) -> list[Line]:
    found = []
    for round_, strategy in evidence.ways:
        if result := evidence.result(benchmark, round_, strategy):
            greedy = evidence.result(benchmark, round_, "greedy")
            on_greedy = evidence.change([greedy], [result]) if greedy and greedy is not result else None
            found.append(Line(result, result.get("change"), on_greedy))
    return found


def settings(evidence: Evidence) -> dict[str, Any]:
    return flatten(evidence.run.recipe.model_dump(mode="json"))
