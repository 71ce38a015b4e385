"""Algorithm 1: the stages in order."""

import importlib
from collections.abc import Iterator
from itertools import takewhile

from caspo.errors import CaspoError
from caspo.recipe.schema import Recipe
from caspo.stages.history import stop_reason
from caspo.stages.ownership import claim
from caspo.stages.run import Run
from caspo.stages.tracking import sent, try_sync

ROUND_STAGES = ("generate", "critique", "pair", "train", "validate")
SHARDED = ("generate", "critique", "evaluate")
STAGES = ("prepare", "sft", *ROUND_STAGES, "evaluate", "register", "report", "fail")


def order(run: Run) -> Iterator[tuple[str, int | None]]:
    yield from [("prepare", None), ("sft", None), ("validate", 0)]
    for round_ in range(1, run.recipe.rounds + 1):
        for name in ROUND_STAGES:
            yield name, round_
    yield from [("evaluate", None), ("register", None), ("report", None)]


def _check(run: Run, name: str, round_: int | None) -> None:
    if name not in STAGES:
        raise CaspoError(f"There is no stage {name!r}. The stages are: {', '.join(STAGES)}.")
    first = 0 if name == "validate" else 1
    if name in ROUND_STAGES and (round_ is None or not first <= round_ <= run.recipe.rounds):
        raise CaspoError(f"The {name} stage needs --round, from {first} to {run.recipe.rounds} (the recipe's rounds).")
    if run.only_shard is not None and (name not in SHARDED or not 0 <= run.only_shard < run.recipe.shards):
        raise CaspoError(
            f"--shard is for {', '.join(SHARDED)}, from 0 to {run.recipe.shards - 1} (the recipe's shards)."
        )


def _wanted(recipe: Recipe, name: str) -> bool:
    needs = {
        "sft": recipe.sft.problems,
        "generate": not recipe.online,
        "critique": recipe.reviews_samples,
        "pair": not recipe.online,
        "register": recipe.tracking.register_as,
    }
    return bool(needs.get(name, True))


def run_stage(run: Run, name: str, round_: int | None = None) -> None:
    """A stage does nothing if it is finished, is not part of the method, or follows a round without pairs."""
    _check(run, name, round_)
    if name == "fail":
        try_sync(run, "FAILED")
        return
    if not _wanted(run.recipe, name):
        return
    stage = getattr(importlib.import_module(f"caspo.stages.{name}"), name)
    if name not in ROUND_STAGES or round_ is None:
        stage(run)
    elif not stop_reason(run, round_ + (name in ("train", "validate"))):
        stage(run, round_)
    if name in ("prepare", "validate", "report"):
        try_sync(run, "FINISHED" if name == "report" else "RUNNING")


def run_all(run: Run, until: str | None = None) -> None:
    """`until` names the first stage to leave undone."""
    with run.store.backend.exclusively():
        claim(run)
        try:
            for name, round_ in takewhile(lambda stage: stage[0] != until, order(run)):
                run_stage(run, name, round_)
        except BaseException as error:
            # A run that was refused before it began, or that had finished under other settings, has not failed.
            if (state := sent(run)).runs and state.status != "FINISHED":
                try_sync(run, "FAILED" if isinstance(error, Exception) else "KILLED")
            raise
