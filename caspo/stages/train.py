"""One round of training, from the round's starting model: on the round's pairs, or by an online baseline."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from caspo.errors import require_package
from caspo.models import model_folder
from caspo.recipe.schema import Recipe
from caspo.records import Pair
from caspo.seeds import derive_seed
from caspo.stages.generate import problems_of_round, sampling_settings
from caspo.stages.history import start_of
from caspo.stages.run import Run
from caspo.store.artifacts import Job, Store
from caspo.training.launch import on_ranks

if TYPE_CHECKING:
    from caspo.training.checkpoints import Checkpoints

# These change how the same updates are computed, so a finished round stands when they change.
_MECHANICS = {"pack_tokens", "device", "gradient_checkpointing", "ranks", "zero", "offload", "checkpoint_minutes"}


def _job(run: Run, round_: int) -> Job:
    keys = [f"train.{key}" for key in type(run.recipe.train).model_fields if key not in _MECHANICS]
    settings = run.settings("seed", *keys)
    if run.recipe.online:
        settings |= sampling_settings(run, round_) | run.settings("method")
    source = run.store.require("prepare" if run.recipe.online else f"round-{round_}/pair")
    return run.job_with_model(f"round-{round_}/train", start_of(run, round_).number, settings, [source])


def _on_pairs(run: Run, round_: int, start: Path, checkpoints: "Checkpoints", out: Path) -> dict[str, Any]:
    from caspo.training.trainer import Trainer

    pairs = list(run.store.require(f"round-{round_}/pair").read("pairs", Pair))
    trainer = Trainer(start, pairs, run.recipe.train, derive_seed(run.recipe.seed, "train", round_))
    log = trainer.run(checkpoints).log
    trainer.save(out)
    return {"pairs": len(pairs), "log": log}


def _online(run: Run, round_: int, start: Path, checkpoints: "Checkpoints", out: Path) -> dict[str, Any]:
    from caspo.training.online import train_online

    return train_online(start, problems_of_round(run, round_), run.recipe, round_, checkpoints, out)


def _fit(recipe: Recipe, out: str, round_: int, start: Path) -> None:
    from caspo.training.checkpoints import Checkpoints
    from caspo.training.ranks import drafting_together

    run = Run(recipe, Store(out))
    job = _job(run, round_)
    with drafting_together(job) as draft:
        stats = (_online if recipe.online else _on_pairs)(
            run, round_, start, Checkpoints(job, recipe.train), draft.folder
        )
        draft.stats = stats | {"trained_tokens": int(sum(entry["tokens"] for entry in stats["log"]))}


def train(run: Run, round_: int) -> None:
    job = _job(run, round_)
    if not job.done():
        require_package("trl" if run.recipe.online else "torch", extra="train")
        start = model_folder(run.model(start_of(run, round_).number))
        on_ranks(run.recipe.train, _fit, run.recipe, run.uri, round_, start)
    job.clear_checkpoints()
