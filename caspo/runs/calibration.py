"""Whether a run has a calibrate stage, where its artifacts lie, and what they cost."""

from collections.abc import Iterator
from typing import Any

from caspo.calibration.plan import calibrated_strategies
from caspo.models.calibration import CALIBRATION
from caspo.recipe.schema import Recipe
from caspo.runs.history import best_round
from caspo.runs.run import Run


def asks_for_calibration(recipe: Recipe) -> bool:
    """A server that CASPO did not start could not load the result."""
    return bool(recipe.calibrate.problems and recipe.confidence.fitted and not recipe.engine.url)


def is_calibrated(run: Run, round_: int) -> bool:
    """Or is yet to be. A round that was tested without fitted confidence is not, and those results stand."""
    if not asks_for_calibration(run.recipe) or not run.model_artifact(round_):
        return False
    path = f"round-{round_}"
    return bool(run.store.peek(f"{path}/calibrate/steps")) or not run.store.backend.keys(f"{path}/evaluate")


def calibration_paths(run: Run) -> Iterator[str]:
    """In order. The strategies follow only once the steps have been fitted."""
    if not is_calibrated(run, best := best_round(run).number):
        return
    path = f"round-{best}/calibrate"
    yield f"{path}/steps"
    if (steps := run.store.find(f"{path}/steps")) and CALIBRATION in steps.manifest.files:
        yield from (f"{path}/{name}" for name in calibrated_strategies(run.recipe))


def calibration_summary(run: Run) -> dict[str, Any] | None:
    """Of what has been done so far. The tokens are those of fitting the steps and of validating each strategy."""
    if not (made := list(filter(None, map(run.store.find, calibration_paths(run))))):
        return None
    steps = made[0]
    return {
        "fitted": CALIBRATION in steps.manifest.files,
        "problems": steps.stats["problems"],
        "generated_tokens": sum(each.stats["generated_tokens"] for each in made),
    }
