"""Answers the test sets: greedily with round 0, and by every strategy with the best round. It decides nothing."""

import asyncio
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from caspo.evaluation.results import attempt_all, scored_rows
from caspo.policy import open_policy
from caspo.records import Attempt
from caspo.stages.base import validate_base
from caspo.stages.card import write_card
from caspo.stages.history import Round, best_round, rounds
from caspo.stages.run import DECODING, Run
from caspo.stages.validate import answering_recipe
from caspo.store.artifacts import Job


@dataclass(frozen=True)
class Evaluation:
    round: Round
    benchmark: str
    strategies: list[str]

    def path(self, strategy: str) -> str:
        return f"round-{self.round.number}/evaluate/{self.benchmark}/{strategy}"

    def attempts(self, run: Run, strategy: str) -> Iterator[Attempt]:
        return run.read_shards(self.path(strategy), "attempts", Attempt)

    def scores(self, run: Run, strategy: str) -> list[float]:
        return [row["score"] for shard in run.shards(self.path(strategy)) for row in scored_rows(shard, ["score"])]


def evaluations(run: Run) -> Iterator[Evaluation]:
    first, best, settings = rounds(run)[0], best_round(run), run.recipe.evaluate
    for benchmark in run.benchmarks if best.number else []:
        yield Evaluation(first, benchmark, ["greedy"])
    for benchmark in run.benchmarks:
        strategies = ["greedy", *settings.strategies, *settings.extra.get(benchmark, [])]
        yield Evaluation(best, benchmark, list(dict.fromkeys(strategies)))


def _job(run: Run, evaluation: Evaluation, strategy: str, shard: int) -> Job:
    sampling = [f"evaluate.{key}" for key in ("samples", "temperature", "top_p", "window")]
    own = {"greedy": [], "cot": [], "dipt": [], "cat": ["search"]}.get(strategy, sampling)
    settings = run.settings(*DECODING, "shards", "evaluate.max_tokens", *own)
    inputs = [run.store.require("prepare"), evaluation.round.validation]
    return run.store.job(f"{evaluation.path(strategy)}/shard-{shard}", settings, inputs)


async def _evaluate(run: Run, round_: Round, work: list[tuple[Evaluation, int, dict[str, Job]]]) -> None:
    async with open_policy(run.model(round_.number), answering_recipe(run, round_)) as policy:
        for evaluation, shard, jobs in work:
            problems = run.shard_of(run.problems(f"test-{evaluation.benchmark}"), shard)
            policy.engine.start_afresh()
            started = time.monotonic()
            attempts = await attempt_all(policy, problems, list(jobs), f"{evaluation.path('shard')}-{shard}")
            # Strategies run together to share samples, so the time is divided among them.
            seconds = (time.monotonic() - started) / len(jobs)
            for strategy, job in jobs.items():
                with job.drafting(seconds) as draft:
                    draft.write("attempts", attempts[strategy])


def evaluate(run: Run) -> None:
    work = []
    for evaluation in evaluations(run):
        for shard in run.my_shards:
            jobs = {strategy: _job(run, evaluation, strategy, shard) for strategy in evaluation.strategies}
            if undone := {strategy: job for strategy, job in jobs.items() if not job.done()}:
                work.append((evaluation, shard, undone))
    for round_, share in groupby(work, key=lambda item: item[0].round):
        asyncio.run(_evaluate(run, round_, list(share)))
    if 0 in run.my_shards:
        for round_ in rounds(run):
            write_card(run, round_, answering_recipe(run, round_), evaluated=True)
        validate_base(run)
