"""Several runs side by side, each against the first."""

from dataclasses import dataclass
from typing import Any

from caspo.report.evidence import Change, Evidence, Result, change
from caspo.report.tables import settings


@dataclass(frozen=True)
class Cell:
    result: Result
    change: Change | None = None
    other_problems: bool = False  # than the first run's, so that the two cannot be compared


def _cells(runs: list[Evidence], results: list[Result | None]) -> list[Cell | None]:
    first, baseline = runs[0], results[0]

    def cell(evidence: Evidence, result: Result) -> Cell:
        if evidence is first or not baseline:
            return Cell(result)
        if evidence.identity(result) != first.identity(baseline):
            return Cell(result, other_problems=True)
        return Cell(result, change(first.outcomes(baseline).scores, evidence.outcomes(result).scores))

    return [cell(evidence, result) if result else None for evidence, result in zip(runs, results, strict=True)]


def rows(runs: list[Evidence]) -> list[tuple[str, str, list[Cell | None]]]:
    """The best rounds' results, by benchmark and strategy, where two runs or more have one."""
    found = [("validation", "greedy", _cells(runs, [each.best["validation"] for each in runs]))]
    for benchmark in dict.fromkeys(name for each in runs for name in each.benchmarks):
        for strategy in dict.fromkeys(strategy for each in runs for _, strategy in each.ways):
            results = [each.result(benchmark, each.best["round"], strategy) for each in runs]
            if sum(map(bool, results)) > 1:
                found.append((benchmark, strategy, _cells(runs, results)))
    return found


def differing_settings(runs: list[Evidence]) -> dict[str, list[Any]]:
    every = list(map(settings, runs))
    values = {key: [each.get(key) for each in every] for own in every for key in own}
    return {key: row for key, row in values.items() if any(value != row[0] for value in row)}
