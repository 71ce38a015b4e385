"""The optional warm-up on worked solutions. Its result is round 0."""

from pathlib import Path

from caspo.core.errors import require_package
from caspo.models.folders import model_folder, model_identity
from caspo.recipe.schema import Recipe
from caspo.runs.run import PROMPTING, Run
from caspo.stages.prepare import check_worked_solutions
from caspo.store.artifacts import Job, Store
from caspo.training.launch import on_ranks
from caspo.training.nodes import is_first_node


def _job(run: Run) -> Job:
    shared = [f"train.{key}" for key in ("max_length", "max_grad_norm", "precision", "lora")]
    settings = run.settings("seed", *PROMPTING, "steps.delimiter", "sft", *shared)
    return run.store.job("sft", settings | {"model": model_identity(run.recipe.model)}, [run.store.require("prepare")])


def _fit(recipe: Recipe, out: str, start: Path) -> None:
    from caspo.training.checkpoints import Checkpoints
    from caspo.training.ranks import drafting_together
    from caspo.training.sft import warm_up

    run = Run(recipe, Store(out))
    train = run.problems("train")
    check_worked_solutions(recipe, train)
    job = _job(run)
    with drafting_together(job) as draft:
        solved = [problem for problem in train if problem.solution][: recipe.sft.problems]
        limited = recipe.model_copy(update={"train": recipe.train.model_copy(update={"max_length": run.max_length})})
        draft.stats = warm_up(start, solved, limited, Checkpoints(job, recipe.train), draft.folder)


def sft(run: Run) -> None:
    if not run.recipe.sft.problems:
        return
    job = _job(run)
    if not job.done():
        require_package("trl", extra="train")
        on_ranks(run.recipe.train, _fit, run.recipe, run.uri, model_folder(run.recipe.model), finished=job.done)
    if is_first_node(run.recipe.train):
        job.clear_checkpoints()
