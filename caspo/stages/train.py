"""One round of training, from the round's starting model: on the round's pairs, or by an online baseline."""

import math
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from caspo.core.errors import require_package
from caspo.core.records import Pair
from caspo.core.seeds import derive_seed
from caspo.engines.keeping import folder_of, make_room
from caspo.method.pairs import at_the_fork
from caspo.recipe.methods import OnlineMethod
from caspo.recipe.schema import Recipe
from caspo.runs.history import ended_before, start_of
from caspo.runs.logs import logged
from caspo.runs.naming import is_incidental
from caspo.runs.run import Run
from caspo.runs.schedule import problems_of_round
from caspo.stages.generate import sampling_settings
from caspo.store.artifacts import Artifact, Job, Store
from caspo.tracking.live import live_curves
from caspo.training.launch import on_ranks
from caspo.training.nodes import is_first_node

if TYPE_CHECKING:
    from caspo.training.checkpoints import Checkpoints

SPARE_PROBLEMS = 1.15  # an online round stops at its budget, and should not run out of problems before that


def _paired_rounds(run: Run, round_: int) -> list[Artifact]:
    """This round's pairs, and then those that it replays, latest first."""
    replayed = run.recipe.train.replay if run.recipe.self_taught else 0
    return [run.store.require(f"round-{number}/pair") for number in range(round_, 0, -1)[: 1 + replayed]]


def _job(run: Run, round_: int) -> Job:
    recipe = run.recipe
    keys = [f"train.{key}" for key in type(recipe.train).model_fields if key != "replay" or recipe.self_taught]
    settings = run.settings("seed", *(key for key in keys if not is_incidental(key)))
    if isinstance(method := recipe.training_method, OnlineMethod):
        settings |= sampling_settings(run, round_) | run.settings("method", *method.settings)
    sources = [run.store.require("prepare")] if recipe.online else _paired_rounds(run, round_)
    return run.job_with_model(f"round-{round_}/train", start_of(run, round_).number, settings, sources)


def _pairs(run: Run, round_: int) -> list[Pair]:
    """A problem that several rounds took has the latest round's pairs."""
    pairs: list[Pair] = []
    for artifact in _paired_rounds(run, round_):
        covered = {pair.problem_id for pair in pairs}
        pairs += [pair for pair in artifact.read("pairs", Pair) if pair.problem_id not in covered]
    return list(map(at_the_fork, pairs)) if run.recipe.forking else pairs


def _on_pairs(run: Run, round_: int, start: Path, checkpoints: "Checkpoints", out: Path) -> dict[str, Any]:
    from caspo.training.trainer import Trainer

    pairs = _pairs(run, round_)
    trainer = Trainer(
        start, pairs, checkpoints.resumable(run.recipe.train), derive_seed(run.recipe.seed, "train", round_)
    )
    log = trainer.run(checkpoints).log
    trainer.save(out)
    return {"pairs": len(pairs), "log": log}


def _online(run: Run, round_: int, start: Path, checkpoints: "Checkpoints", out: Path) -> dict[str, Any]:
    from caspo.training.online import train_online

    count = None
    if budget := run.recipe.round_budget:
        each = run.recipe.generate.samples * start_of(run, 1).solution_tokens
        count = math.ceil(SPARE_PROBLEMS * budget / each)
    return train_online(start, problems_of_round(run, round_, count), run.recipe, round_, checkpoints, out)


def _fit(recipe: Recipe, out: str, round_: int, start: Path) -> None:
    from caspo.training.checkpoints import Checkpoints
    from caspo.training.ranks import drafting_together, rank

    run = Run(recipe, Store(out))
    job = _job(run, round_)
    with ExitStack() as watching, drafting_together(job) as draft:
        if recipe.train.sharded and rank() == 0:  # a rank is a process of its own, out of the run's hearing
            watching.enter_context(logged(run, "training"))
        watcher = watching.enter_context(live_curves(run, round_)) if rank() == 0 else None
        fit = _online if recipe.online else _on_pairs
        stats = fit(run, round_, start, Checkpoints(job, recipe.train, watcher), draft.folder)
        draft.stats = stats | {"trained_tokens": int(sum(entry["tokens"] for entry in stats["log"]))}


def train(run: Run, round_: int) -> None:
    if ended_before(run, round_ + 1):
        return
    job = _job(run, round_)
    if not job.done():
        require_package("trl" if run.recipe.online else "torch", extra="train")
        start = folder_of(run.model(start_of(run, round_).number))
        make_room()
        on_ranks(run.recipe.train, _fit, run.recipe, run.uri, round_, start, finished=job.done)
    if is_first_node(run.recipe.train):
        job.clear_checkpoints()
