"""One round of DPO, from the round's starting model."""

from pathlib import Path

from caspo.errors import require_package
from caspo.models import model_folder
from caspo.recipe.schema import Recipe
from caspo.records import Pair
from caspo.seeds import derive_seed
from caspo.stages.history import start_of
from caspo.stages.run import Run
from caspo.store.artifacts import Job, Store
from caspo.training.launch import on_ranks

# These change how the same updates are computed, so a finished round stands when they change.
_MECHANICS = {"pack_tokens", "device", "gradient_checkpointing", "ranks", "zero", "offload", "checkpoint_minutes"}


def _job(run: Run, round_: int) -> Job:
    keys = [f"train.{key}" for key in type(run.recipe.train).model_fields if key not in _MECHANICS]
    pairs = run.store.require(f"round-{round_}/pair")
    return run.job_with_model(
        f"round-{round_}/train", start_of(run, round_).number, run.settings("seed", *keys), [pairs]
    )


def _fit(recipe: Recipe, out: str, round_: int, start: Path) -> None:
    from caspo.training.checkpoints import Checkpoints
    from caspo.training.ranks import drafting_together, rank
    from caspo.training.trainer import Trainer

    run = Run(recipe, Store(out))
    job = _job(run, round_)
    pairs = list(run.store.require(f"round-{round_}/pair").read("pairs", Pair))
    checkpoints = Checkpoints(job, recipe.train)
    with drafting_together(job) as draft:
        trainer = Trainer(start, pairs, recipe.train, derive_seed(recipe.seed, "train", round_))
        log = trainer.run(checkpoints, job.path).log
        trainer.save(draft.folder)
        draft.stats = {"pairs": len(pairs), "trained_tokens": int(sum(entry["tokens"] for entry in log)), "log": log}
    if rank() == 0:
        checkpoints.clear()


def train(run: Run, round_: int) -> None:
    if not _job(run, round_).done():
        require_package("torch", extra="train")
        start = model_folder(run.model(start_of(run, round_).number))
        on_ranks(run.recipe.train, _fit, run.recipe, run.uri, round_, start)
