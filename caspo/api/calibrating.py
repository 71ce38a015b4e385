"""Fits the confidence of any model, into a copy of it."""

import json
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from caspo.api.arguments import Overrides, Place, as_names, as_overrides
from caspo.calibration.plan import calibrated_strategies, fitting_problems, in_words
from caspo.core.errors import CaspoError
from caspo.core.progress import say
from caspo.core.running import interruptible, run_coroutine
from caspo.data.sources import load_problems
from caspo.data.splits import split_problems
from caspo.inference.answering import by_strategies, recipe_for
from caspo.inference.strategies.strategy import check_strategies
from caspo.models.calibration import CALIBRATION
from caspo.models.folders import CARD, forget_aliases, model_folder
from caspo.models.settings import own_settings
from caspo.recipe.schema import Recipe
from caspo.runs.calibration import asks_for_calibration
from caspo.store.folder import FolderBackend, link_or_copy
from caspo.store.manifest import FORMAT

_NOT_COPIED = (CARD, CALIBRATION, "MLmodel")


def _calibrate_into(folder: Path, recipe: Recipe) -> None:
    from caspo.calibration.calibrating import fit_calibration, validate_strategies, why_it_cannot_be_fitted
    from caspo.calibration.exploring import explore

    splits = split_problems(load_problems(recipe.data.train, recipe.data), [], recipe.data, recipe.seed)
    for file in model_folder(recipe.model).iterdir():
        if file.is_file() and file.name not in _NOT_COPIED:
            (link_or_copy if file.suffix == ".safetensors" else shutil.copyfile)(file.resolve(), folder / file.name)
    problems = fitting_problems(splits.held_out + splits.train, recipe)
    explored = run_coroutine(explore(str(folder), recipe, problems, "calibrate/steps"))
    if reason := why_it_cannot_be_fitted(explored):
        raise CaspoError(f"Confidence cannot be fitted: {reason}. Give more problems, of which the model solves some.")
    calibration, strategies = fit_calibration(explored), calibrated_strategies(recipe)
    (folder / CALIBRATION).write_text(calibration.model_dump_json())
    named = list(strategies.values())
    trials = run_coroutine(validate_strategies(str(folder), recipe, splits.validation, named, "calibrate/strategies"))
    for name, strategy in strategies.items():
        calibration.strategies[name] = trials[strategy].validated
        say(f"{name}: {in_words(trials[strategy].validated, recipe.search.max_error)}")
    (folder / CALIBRATION).write_text(calibration.model_dump_json())
    card = {"format": FORMAT, "settings": own_settings(recipe.model_dump(mode="json"))}
    (folder / CARD).write_text(json.dumps(card, indent=1))


def calibrate(
    model: Place, data: Place, out: Place, strategies: str | Iterable[str] = (), overrides: Overrides = None
) -> str:
    """`data` has problems with answers. Returns the new model's folder, which appears only when it is whole.

    `greedy` and `cat` are always calibrated, and `strategies` names others.
    """
    forget_aliases()
    changes = [*as_overrides(overrides), by_strategies(as_names(strategies)), {"data": {"train": os.fspath(data)}}]
    recipe, target = recipe_for(os.fspath(model), changes), Path(out).expanduser().resolve()
    check_strategies(recipe)
    if "://" in os.fspath(out) or target.exists():
        raise CaspoError(f"{os.fspath(out)} is not a new folder on this machine. Choose another for the model.")
    if not asks_for_calibration(recipe):
        raise CaspoError("Calibration needs an engine of its own, calibrate.problems over 0, and confidence.fitted.")
    with FolderBackend(str(target.parent)).scratch() as scratch, interruptible():
        (folder := scratch / "model").mkdir()
        _calibrate_into(folder, recipe)
        folder.rename(target)
    return str(target)
