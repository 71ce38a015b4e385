"""What MLflow should hold of a run, according to its artifacts: a parent run, and a child for each round."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from caspo.core.dotted import flatten
from caspo.recipe.schema import Recipe
from caspo.runs.history import Round, best_round, up_to
from caspo.runs.run import RECIPE_FILE, Run
from caspo.runs.summary import round_summary
from caspo.store.artifacts import StaleArtifactError

Point = tuple[str, float, int]  # a metric's name, its value and its step
PARENT, RESULTS = "parent", "results"
CURVE = "train."  # begins the names of a round's training curves
SHARED_FILES = ("summary.json", "report.html", RECIPE_FILE)


@dataclass(frozen=True)
class Tracked:
    """One MLflow run."""

    title: str
    figures: dict[str, list[Point]]  # in parts, which arrive one by one as the run goes on
    tags: dict[str, str]
    parameters: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)

    @property
    def points(self) -> list[Point]:
        return [point for part in self.figures.values() for point in part]


def _legal(name: str) -> str:
    return re.sub(r"[^\w./-]", "_", name.replace("@", "_at_"))


def _points(values: dict[str, Any], prefix: str = "", step: int = 0) -> list[Point]:
    return [
        (_legal(prefix + key), float(value), step)
        for key, value in flatten(values).items()
        if isinstance(value, int | float) and key != "round"
    ]


def validated_rounds(run: Run) -> list[Round]:
    """Those so far. Rounds that were built on a stage that has since been redone are no longer the run's."""
    found: list[Round] = []
    with suppress(StaleArtifactError):
        while len(found) <= run.recipe.rounds and (validation := run.store.find(f"round-{len(found)}/validate")):
            found.append(Round(len(found), validation))
    return found


def as_recorded(run: Run) -> Run:
    """With the recipe that made the artifacts. The one in hand may be about to be refused."""
    data = run.store.backend.read(RECIPE_FILE)
    return replace(run, recipe=Recipe.model_validate_json(data)) if data else run


def curves(log: list[dict[str, float]]) -> list[Point]:
    return [point for step, entry in enumerate(log, 1) for point in _points(entry, CURVE, step)]


def child(run: Run, round_: Round) -> Tracked:
    name, summary = f"round-{round_.number}", round_summary(run, round_)
    log = run.store.require(f"{name}/train").stats["log"] if round_.number else []
    return Tracked(name, {name: _points(summary) + curves(log)}, {"caspo.model": summary["model"]})


def _title(run: Run) -> str:
    """Its folder's name, after its recipe's unless it starts with that. A study's run takes its arm's folder too."""
    *_, above, folder = run.uri.split("/")
    if above.startswith(run.recipe.name) and re.fullmatch(r"seed-\d+", folder):
        return _legal(f"{above}/{folder}")
    return _legal(folder if folder.startswith(run.recipe.name) else f"{run.recipe.name}/{folder}")


def _after(run: Run, round_: Round) -> list[Point]:
    """MLflow sorts runs by a metric's last step, so `validation` is always that of the best round so far."""
    best = best_round(up_to(run, round_.number))
    own = _points(round_.result, "each_round.validation.", round_.number)
    return _points(best.result, "validation.", round_.number) + own


def result_points(summary: dict[str, Any]) -> list[Point]:
    points: list[Point] = []
    for result in summary["results"]:
        points += _points(result, f"{result['benchmark']}.{result['strategy']}.", result["round"] or 0)
    return points


def _test_results(summary: dict[str, Any]) -> list[Point]:
    return _points({"best_round": summary["best_round"]}) + result_points(summary)


def parent(run: Run, rounds: list[Round], reported: bool) -> Tracked:
    figures, files = {f"round-{each.number}": _after(run, each) for each in rounds}, {}
    if reported:
        files = {name: data.decode() for name in SHARED_FILES if (data := run.store.backend.read(name))}
    if "summary.json" in files:
        figures[RESULTS] = _test_results(json.loads(files["summary.json"]))
    settings = flatten(run.recipe.model_dump(mode="json", exclude={"tracking"}))
    parameters = {_legal(key): str(value)[:500] for key, value in settings.items()}
    return Tracked(_title(run), figures, {"caspo.out": run.uri}, parameters, files)
