"""Validates the recipe's own model where round 0 is a warmed-up one, so that promotion can compare with it."""

from caspo.core.progress import say
from caspo.core.running import run_coroutine
from caspo.evaluation.results import attempt_all, summarise
from caspo.inference.policy import open_policy
from caspo.models.folders import model_identity
from caspo.runs.run import DECODING, Run
from caspo.store.artifacts import Job
from caspo.store.mlflow.client import BASE_VALIDATION


async def _validate(run: Run, job: Job) -> None:
    problems = run.problems("validation")
    with job.drafting() as draft:
        async with open_policy(run.recipe.model, run.recipe, fitted=False) as policy:
            attempts = (await attempt_all(policy, problems, ["greedy"], job.path))["greedy"]
        draft.write("attempts", attempts)
        draft.stats = {"result": summarise(None, "validation", "greedy", problems, attempts)}
    say(f"{job.path}: {draft.stats['result']['accuracy']:.1%} right before the warm-up")


def validate_base(run: Run) -> None:
    """Only for a run that registers its model, since nothing else reads the result."""
    if run.recipe.sft.problems and run.recipe.tracking.register_as:
        settings = run.settings(*DECODING, "evaluate.max_tokens") | {"model": model_identity(run.recipe.model)}
        job = run.store.job(BASE_VALIDATION, settings, [run.store.require("prepare")])
        if not job.done():
            run_coroutine(_validate(run, job))
