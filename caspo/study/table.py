"""A study's figures: each recipe's best rounds, averaged over seeds and paired with the first recipe's."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from caspo.evaluation.metrics import wilson_interval
from caspo.report.evidence import Evidence, Result, change
from caspo.report.verdict import points
from caspo.runs.summary import run_summary
from caspo.study.plan import Arm

START = "round 0"
COLUMNS = [
    *("Problems", "Recipe", "Strategy", "Accuracy", "95% interval", "By seed", "Change on the first"),
    *("ECE", "Step AUC", "Tokens generated", "Tokens trained", "Seconds"),
]


@dataclass(frozen=True)
class _Line:
    """One result of each seed."""

    label: str
    results: list[tuple[Evidence, Result]]

    @property
    def problems(self) -> tuple[str, set[str]]:
        """The set's name, and what is in it for each seed."""
        run, result = self.results[0]
        return run.problem_set(result), {run.identity(result) for run, result in self.results}

    @property
    def scores(self) -> list[float]:
        """Each problem's mean over seeds. Seeds answer the same problems, so they do not count as more of them."""
        return list(map(fmean, zip(*(run.outcomes(result).scores for run, result in self.results), strict=True)))


def _lines(label: str, runs: list[Evidence], start: bool) -> Iterator[_Line]:
    chosen = [(run, run.rounds[0] if start else run.best) for run in runs]
    yield _Line(label, [(run, round_["validation"]) for run, round_ in chosen])
    ways = dict.fromkeys((result["benchmark"], result["strategy"]) for result in runs[0].summary["results"])
    for benchmark, strategy in ways:
        found = [(run, run.result(benchmark, round_["round"], strategy)) for run, round_ in chosen]
        if all(result for _, result in found):
            yield _Line(label, [(run, result) for run, result in found if result])


def _cost(run: Evidence) -> dict[str, float]:
    """Of the rounds alone: the warm-up, validation and tests are the same for every recipe."""
    trained = run.rounds[1:]
    return {
        "generated_tokens": sum(each["generated_tokens"] + each.get("critic_tokens", 0) for each in trained),
        "trained_tokens": sum(each["trained_tokens"] for each in trained),
        "seconds": sum(run.seconds.get(stage, 0) for stage in ("generate", "critique", "pair", "train")),
    }


def _row(line: _Line, first: _Line | None) -> dict[str, Any]:
    results, scores = [result for _, result in line.results], line.scores
    aucs = [result["step_auc"] for result in results if result["step_auc"] is not None]
    costs = [_cost(run) for run, _ in line.results]
    return {
        "recipe": line.label,
        "benchmark": results[0]["benchmark"],
        "strategy": results[0]["strategy"],
        "n": len(scores),
        "accuracy": fmean(scores),
        "interval": wilson_interval(fmean(scores), len(scores)),
        "seeds": {run.run.recipe.seed: result["accuracy"] for run, result in line.results},
        "change": change(first.scores, scores) if first and first is not line else None,
        "ece": fmean(result["ece"] for result in results),
        "step_auc": fmean(aucs) if aucs else None,
        **{key: 0 if line.label == START else round(fmean(cost[key] for cost in costs)) for key in costs[0]},
    }


def study_rows(arms: list[Arm], validation_only: bool) -> list[dict[str, Any]]:
    """The starting model's rows are those of the first recipe."""
    evidence = {
        arm.label: [Evidence(arm.label, run, run_summary(run, not validation_only)) for run in arm.runs] for arm in arms
    }
    lines = [line for label, runs in evidence.items() for line in _lines(label, runs, start=False)]
    firsts = [line for line in lines if line.label == arms[0].label]

    def counterpart(line: _Line) -> _Line | None:
        strategy = line.results[0][1]["strategy"]
        alike = (each for each in firsts if each.problems == line.problems)
        return next((each for each in alike if each.results[0][1]["strategy"] == strategy), None)

    lines = [*_lines(START, evidence[arms[0].label], start=True), *lines]
    order = list(dict.fromkeys(line.problems[0] for line in lines))
    return [_row(line, counterpart(line)) for line in sorted(lines, key=lambda line: order.index(line.problems[0]))]


def cells(row: dict[str, Any]) -> list[str]:
    """Under COLUMNS."""
    paired = row["change"]
    return [
        f"{row['benchmark']} ({row['n']})",
        row["recipe"],
        row["strategy"],
        f"{row['accuracy']:.1%}",
        " to ".join(f"{end:.1%}" for end in row["interval"]),
        ", ".join(f"{100 * accuracy:.1f}" for accuracy in row["seeds"].values()),
        f"{points(paired['difference'])} ({' to '.join(map(points, paired['interval']))})" if paired else "",
        f"{row['ece']:.2f}",
        "" if row["step_auc"] is None else f"{row['step_auc']:.2f}",
        *(f"{row[key]:,}" for key in ("generated_tokens", "trained_tokens", "seconds")),
    ]
