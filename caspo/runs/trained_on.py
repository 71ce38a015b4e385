"""The problems that a model was trained on, which its run knows, and test sets with those set apart."""

import json
import logging
import re
from collections.abc import Iterable

from caspo.core.errors import CaspoError
from caspo.core.records import Problem
from caspo.data.rows import local_path
from caspo.data.sameness import Questions
from caspo.runs.run import RECIPE_FILE
from caspo.store.artifacts import Artifact, Store

log = logging.getLogger(__name__)

TRAINED_ON = "-trained-on"  # ends the name of the part of a test set that the model was trained on
INHERITED = "inherited"  # in `prepare`: the problems that the run's starting model was trained on
_IN_A_RUN = re.compile(r"(?P<run>.+)/(sft|(?P<round>round-\d+)/train)/[0-9a-f]{12}/?")


def training_problems(model: str, visited: tuple[str, ...] = ()) -> list[Problem]:
    """The training set of the run that holds the model, and of the runs that it built on. Empty for other models."""
    if not (place := place_in_a_run(model)) or place["run"] in visited:
        return []
    store = Store(place["run"])
    if not (prepared := _prepared_for(store, place["round"])):
        log.warning("What %s was trained on is not known, as its run's prepare/ is gone or was redone.", model)
        return []
    problems = list(prepared.read("train", Problem))
    if f"{INHERITED}.parquet" in prepared.manifest.files:
        return problems + list(prepared.read(INHERITED, Problem))
    start = json.loads(store.backend.read(RECIPE_FILE) or "{}").get("model", "")
    # An alias may have moved since, and then says nothing of where the run started.
    return problems if "@" in start else problems + training_problems(start, (*visited, place["run"]))


def place_in_a_run(model: str) -> re.Match[str] | None:
    if model.startswith("models:/"):
        from caspo.models.registered import resolve_model_uri

        model = resolve_model_uri(model)
    return _IN_A_RUN.fullmatch(model if model.startswith("s3://") else str(local_path(model).resolve()))


def _prepared_for(store: Store, round_: str | None) -> Artifact | None:
    """None unless it is the one that the model of this round, or of the warm-up, came from."""
    prepared, built_on_it = store.find("prepare"), store.peek(f"{round_}/validate" if round_ else "sft")
    if prepared and built_on_it and built_on_it.manifest.inputs.get("prepare") != prepared.manifest.digest:
        return None
    return prepared


def set_apart(tests: dict[str, list[Problem]], trained: Iterable[Problem]) -> dict[str, list[Problem]]:
    """NAME keeps a set's unseen problems and NAME-trained-on gets the rest. A part with no problems is left out."""
    known = Questions(trained)
    parts: dict[str, list[Problem]] = {}
    for name, problems in tests.items():
        unseen, seen = list[Problem](), list[Problem]()
        for problem in problems:
            (seen if problem in known else unseen).append(problem)
        if seen and name + TRAINED_ON in tests:
            raise CaspoError(f"{name + TRAINED_ON} is needed for a part of {name}. Give that test set another name.")
        parts |= {title: part for title, part in ((name, unseen), (name + TRAINED_ON, seen)) if part}
    return parts
