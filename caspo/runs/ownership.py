"""`--out` may be a folder with the user's own files. Of those with fixed names, CASPO replaces only what it wrote."""

import json
import re
from collections.abc import Callable
from functools import cache, partial

from caspo.core.errors import CaspoError
from caspo.runs.borrowing import note_borrowed_models
from caspo.runs.run import RECIPE_FILE, Run
from caspo.store.artifacts import Store

Recogniser = Callable[[bytes], object]
MARKER = ".caspo-run"


def _json_with(*keys: str) -> Recogniser:
    def recognise(data: bytes) -> bool:
        try:
            return set(keys) <= json.loads(data).keys()
        except (ValueError, AttributeError):
            return False

    return recognise


_is_whole_recipe = _json_with("name", "model", "method", "seed", "rounds", "shards", "data", "engine", "tracking")
_OF_A_RUN: dict[str, Recogniser] = {
    "summary.json": _json_with("format", "best_round", "rounds", "results"),
    "summary.md": re.compile(rb"# \S+\n\nRound \d+ is the best\.").match,
    "report.html": re.compile(rb'<meta name="generator" content="CASPO">').search,
}
_OF_AN_EVALUATION: dict[str, Recogniser] = _OF_A_RUN | {
    "summary.json": _json_with("format", "model", "results"),
    "summary.md": re.compile(rb"# Evaluation of ").match,
}
_OF_A_STUDY: dict[str, Recogniser] = {
    "study.json": _json_with("format", "rows"),
    "study.md": re.compile(rb"\| Problems \| Recipe \| Strategy \|").match,
}


def _check(store: Store, files: dict[str, Recogniser]) -> None:
    for name, is_ours in files.items():
        if (data := store.backend.read(name)) and not is_ours(data):
            raise CaspoError(
                f"{store.backend.uri(name)} was not written here by CASPO, which needs that name. "
                "Choose another --out, or move the file."
            )


def has_begun(store: Store) -> bool:
    if store.backend.read(MARKER) is not None:
        return True
    return any(re.fullmatch(r"prepare|sft|round-\d+/.*", artifact.path) for artifact in store.artifacts())


def check_own_files(run: Run) -> None:
    def is_our_recipe(data: bytes) -> bool:
        """In a folder where no run has begun, even a whole recipe is the user's: a copy of another run's."""
        return bool(_is_whole_recipe(data)) and has_begun(run.store)

    _check(run.store, _OF_A_RUN | {RECIPE_FILE: is_our_recipe})


def check_evaluation_files(store: Store) -> None:
    if has_begun(store):
        raise CaspoError(f"{store.backend.uri()} holds a training run. Choose another --out.")
    _check(store, _OF_AN_EVALUATION)


def check_study_files(study: Store) -> None:
    _check(study, _OF_A_STUDY)


def record_recipe(run: Run) -> None:
    run.store.backend.create(MARKER, b"")
    run.store.backend.write(RECIPE_FILE, run.recipe.model_dump_json(indent=1).encode())
    note_borrowed_models(run)


def claim(run: Run) -> None:
    """Comes before any stage. The stored recipe changes only when this one gets to do some work.

    So a run that is corrected after a failure records the correction, and one that is refused records nothing.
    """
    check_own_files(run)
    run.store.before_new_work = cache(partial(record_recipe, run))
