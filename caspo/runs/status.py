"""How far a run has come, read from its files, and which runs lie in a place."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from caspo.core.errors import CaspoError
from caspo.runs.calibration import calibration_paths
from caspo.runs.evaluations import evaluations
from caspo.runs.history import best_round, ended_before, rounds_so_far, up_to
from caspo.runs.logs import is_running, last_failure
from caspo.runs.ownership import has_begun
from caspo.runs.run import RECIPE_FILE, Run
from caspo.runs.summary import run_summary
from caspo.store.artifacts import Store

State = Literal["finished", "running", "failed", "stopped", "unreadable"]


@dataclass(frozen=True)
class RunStatus:
    location: str
    state: State
    rounds_done: int = 0
    rounds: int = 0
    next_stage: str | None = None
    best_round: int | None = None
    start_accuracy: float | None = None  # round 0's, on the validation problems
    best_accuracy: float | None = None
    error: str | None = None


def _shards(run: Run, path: str) -> list[str]:
    return [f"{path}/shard-{shard}" for shard in range(run.recipe.shards)]


def _test_paths(run: Run) -> list[str]:
    return [path for each in evaluations(run) for name in each.strategies for path in _shards(run, each.path(name))]


def _paths(run: Run) -> Iterator[str]:
    """Every artifact that the run makes, in order. Later ones depend on earlier results, so stop at a missing one."""
    recipe = run.recipe
    yield "prepare"
    if recipe.sft.problems:
        yield "sft"
    yield "round-0/validate"
    for number in range(1, recipe.rounds + 1):
        if not recipe.online:
            yield from _shards(run, f"round-{number}/generate")
            yield from _shards(run, run.solutions_path(number))
            yield f"round-{number}/pair"
        if ended_before(run, number + 1):
            break
        yield f"round-{number}/train"
        yield f"round-{number}/validate"
    yield from calibration_paths(run)
    yield from _test_paths(run)


def _missing_stage(run: Run) -> str | None:
    """Such as round-2/train."""
    missing = next((path for path in _paths(run) if not run.store.find(path)), None)
    return missing and "/".join(missing.split("/")[:2])


def next_stage(run: Run) -> str | None:
    """None if the run has finished."""
    if missing := _missing_stage(run):
        return missing
    reported = json.loads(run.store.backend.read("summary.json") or b"{}").get("rounds", [])
    accuracies = [each.result["accuracy"] for each in rounds_so_far(run)]
    return None if [each["validation"]["accuracy"] for each in reported] == accuracies else "report"


def summary_so_far(run: Run) -> dict[str, Any]:
    """An unfinished run's has the rounds that are validated, and names its next stage under `unfinished`."""
    if not (missing := _missing_stage(run)):
        return run_summary(run)
    if not (validated := rounds_so_far(run)):
        for artifact in run.store.artifacts():
            run.store.find(artifact.path)  # refuses results that were made from a stage that has been redone
        empty: dict[str, Any] = {"rounds": [], "best_round": None, "stopped": None, "results": []}
        return {"name": run.recipe.name, "method": run.recipe.method, **empty, "unfinished": missing}
    so_far = up_to(run, validated[-1].number)
    return run_summary(so_far, tests=all(map(run.store.find, _test_paths(so_far)))) | {"unfinished": missing}


def _status(run: Run) -> RunStatus:
    stage, validated = next_stage(run), rounds_so_far(run)
    state: State = "finished"
    error = None
    if is_running(run.store.backend):
        state = "running"
    elif stage:
        error = last_failure(run.store.backend)
        state = "failed" if error else "stopped"
    if not validated:
        return RunStatus(run.uri, state, 0, run.recipe.rounds, stage, error=error)
    done = validated[-1].number
    best = best_round(up_to(run, done))
    accuracies = validated[0].result["accuracy"], best.result["accuracy"]
    return RunStatus(run.uri, state, done, run.recipe.rounds, stage, best.number, *accuracies, error)


def status_of(location: str) -> RunStatus:
    """One run that is damaged must not hide the others from a list."""
    try:
        return _status(Run.open(location))
    except (CaspoError, OSError, ValueError, KeyError) as error:
        return RunStatus(location, "unreadable", error=" ".join(str(error).split()))


def find_runs(location: str) -> list[str]:
    """The run at this place, and those under it at any depth."""
    backend = Store(location).backend
    recipes = (key for key in backend.keys("") if key.rpartition("/")[2] == RECIPE_FILE)
    places = (backend.uri(key.rpartition("/")[0]) for key in recipes)
    return [place for place in places if has_begun(Store(place))]
