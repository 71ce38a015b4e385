"""Answers the test sets: greedily with round 0, and by every strategy with the best round. It decides nothing."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any

from caspo.core.records import Problem
from caspo.core.running import run_coroutine
from caspo.evaluation.results import attempt_all
from caspo.inference.policy import Policy, open_policy
from caspo.inference.strategies.strategy import fingerprint_of
from caspo.models.calibration import Calibration
from caspo.models.folders import model_calibration
from caspo.runs.card import write_card
from caspo.runs.evaluations import Evaluation, evaluations
from caspo.runs.history import Round, rounds
from caspo.runs.run import DECODING, Run
from caspo.stages.base import validate_base
from caspo.stages.shard_queue import ShardQueue, shard_queue
from caspo.stages.validate import answering_recipe
from caspo.store.artifacts import Job
from caspo.store.manifest import digest_of


def testing_settings(run: Run, strategy: str, reference: str, calibration: Calibration | None) -> dict[str, Any]:
    """`strategy` is the short name, and `reference` what the recipe says."""
    own = fingerprint_of(reference, run.recipe)
    settings = run.settings(*DECODING, "shards", "evaluate.max_tokens", "search.max_error") | own
    if calibration and run.recipe.confidence.fitted:
        validated = calibration.strategies.get(strategy)
        settings["calibration"] = digest_of([calibration.mark, validated and validated.outcomes])[:12]
    return settings


@dataclass(frozen=True)
class Shard:
    """Of one test set."""

    problems: list[Problem]
    jobs: dict[str, Job]  # one for each strategy, by what the recipe calls it
    title: str


async def _answer_shard(policy: Policy, shard: Shard, queue: ShardQueue) -> None:
    policy.engine.start_afresh()
    attempts = await attempt_all(policy, shard.problems, list(shard.jobs), shard.title)
    # Strategies run together to share samples, so the time is divided among them.
    seconds = queue.seconds / len(shard.jobs)
    for reference, job in shard.jobs.items():
        with job.drafting(seconds) as draft:
            draft.write("attempts", attempts[reference])


async def answer_shards(policy: Policy, shards: Iterable[Shard]) -> None:
    async with shard_queue(policy.recipe.engine) as queue:
        for shard in shards:
            await queue.add(len(shard.problems), partial(_answer_shard, policy, shard, queue))


def _job(run: Run, evaluation: Evaluation, strategy: str, shard: int, calibration: Calibration | None) -> Job:
    settings = testing_settings(run, strategy, evaluation.strategies[strategy], calibration)
    inputs = [run.store.require("prepare"), evaluation.round.validation]
    return run.store.job(f"{evaluation.path(strategy)}/shard-{shard}", settings, inputs)


async def _evaluate(run: Run, round_: Round, work: list[tuple[Evaluation, int, dict[str, Job]]]) -> None:
    def shards() -> Iterator[Shard]:
        for evaluation, shard, jobs in work:
            problems = run.shard_of(run.problems(f"test-{evaluation.benchmark}"), shard)
            yield Shard(problems, jobs, f"{evaluation.path('shard')}-{shard}")

    async with open_policy(run.model(round_.number), answering_recipe(run, round_)) as policy:
        await answer_shards(policy, shards())


def evaluate(run: Run) -> None:
    work = []
    for evaluation in evaluations(run):
        calibration = model_calibration(run.model(evaluation.round.number))
        for shard in run.my_shards:
            jobs = {
                reference: _job(run, evaluation, strategy, shard, calibration)
                for strategy, reference in evaluation.strategies.items()
            }
            if undone := {reference: job for reference, job in jobs.items() if not job.done()}:
                work.append((evaluation, shard, undone))
    work.sort(key=lambda item: -item[0].round.number)  # the best round first, since an engine may still hold it
    for round_, share in groupby(work, key=lambda item: item[0].round):
        run_coroutine(_evaluate(run, round_, list(share)))
    if 0 in run.my_shards:
        for round_ in rounds(run):
            write_card(run, round_, answering_recipe(run, round_), evaluated=True)
        validate_base(run)
