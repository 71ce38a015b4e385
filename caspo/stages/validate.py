"""Scores a round's model on the validation problems, compares it with its start, and fits its search threshold."""

from caspo.core.progress import say
from caspo.core.records import Attempt
from caspo.core.running import run_coroutine
from caspo.evaluation.metrics import clearly_worse, paired_difference
from caspo.evaluation.results import attempt_all, is_overlong, summarise
from caspo.grading import rule_named
from caspo.inference.policy import open_policy
from caspo.method.confidence import fit_search_threshold
from caspo.recipe.schema import Recipe
from caspo.runs.card import write_card
from caspo.runs.history import Round, ended_before, rounds, start_of
from caspo.runs.obstacles import count_attempts, obstacle
from caspo.runs.run import DECODING, Run
from caspo.store.artifacts import Job
from caspo.tracking.sync import try_sync


def answering_recipe(run: Run, round_: Round) -> Recipe:
    """The recipe with an `auto` search threshold replaced by the one fitted for this round."""
    search = run.recipe.search
    if search.threshold == "auto":
        search = search.model_copy(update={"threshold": round_.validation.stats["search_threshold"]})
    return run.recipe.model_copy(update={"search": search})


async def _validate(run: Run, round_: int, start: Round | None, job: Job) -> None:
    problems = run.problems("validation")
    with job.drafting() as draft:
        async with open_policy(run.model(round_), run.recipe, fitted=False) as policy:
            attempts = (await attempt_all(policy, problems, ["greedy"], job.path))["greedy"]
        draft.write("attempts", attempts)
        result = summarise(round_, "validation", "greedy", problems, attempts)
        threshold = fit_search_threshold((each.steps for each in attempts if each.score), run.recipe.confidence)
        draft.stats = {"result": result, "search_threshold": threshold, "accepted": True, "start": None, "change": None}
        message = f"{job.path}: {result['accuracy']:.1%} right"
        if rule_named(run.recipe.data.rule_name).boxed:
            message += f", {result['boxed']:.0%} boxed"
        if start:
            both = zip(start.validation.read("attempts", Attempt), attempts, strict=True)
            before, after = zip(*((old, new) for old, new in both if not is_overlong(new)), strict=True)
            difference, interval = paired_difference([each.score for each in before], [each.score for each in after])
            change, worse = {"difference": difference, "interval": interval}, clearly_worse(before, after)
            record = max(each.result["accuracy"] for each in rounds(run, round_) if each.accepted)
            draft.stats |= {"start": start.number, "change": change, "accepted": not worse}
            draft.stats["improved"] = result["accuracy"] > record
            message += f", {100 * difference:+.1f} points on round {start.number}"
            if worse:
                message += ". That is clearly worse, so nothing will be built on it"
    say(message)
    if round_ == 0 and run.recipe.needs_right_solutions:
        limits = run.settings("generate.max_tokens", "evaluate.max_tokens")
        if cause := obstacle(
            count_attempts(attempts, run.recipe.generate.max_tokens), limits, run.recipe.data.rule_name
        ):
            say(f"This run is unlikely to learn. {cause}")


def validate(run: Run, round_: int) -> None:
    if ended_before(run, round_ + 1):
        return
    start = start_of(run, round_) if round_ else None
    inputs = [run.store.require("prepare"), *([start.validation] if start else [])]
    job = run.job_with_model(f"round-{round_}/validate", round_, run.settings(*DECODING, "evaluate.max_tokens"), inputs)
    if not job.done():
        run_coroutine(_validate(run, round_, start, job))
    validated = Round(round_, run.store.require(job.path))
    write_card(run, validated, answering_recipe(run, validated))
    try_sync(run)
