"""Samples solutions, splits them into steps, and decodes the alternative of each step that the model is unsure of."""

import asyncio
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any

from caspo.method.confidence import least_certain, quantile
from caspo.policy import Policy, Solver, open_policy
from caspo.progress import map_concurrently
from caspo.records import Attempt, Problem, Solution, Span, Step, Trace
from caspo.seeds import derive_seed
from caspo.stages.history import Round, start_of
from caspo.stages.run import DECODING, Run
from caspo.store.artifacts import Job


def problems_of_round(run: Run, round_: int) -> list[Problem]:
    """Each round takes the next `per_round` problems, beginning after those of the warm-up and wrapping round."""
    train = run.problems("train")
    count = min(run.recipe.data.per_round or len(train), len(train))
    first = run.recipe.sft.problems + (round_ - 1) * count
    return [train[(first + offset) % len(train)] for offset in range(count)]


def _ceiling(run: Run, start: Round) -> float:
    """Steps under this get an alternative. An `auto` τ is known only after critique, so this errs high."""
    settings = run.recipe.pairs
    if not run.recipe.critic_kind:
        return 0.0
    if settings.threshold != "auto":
        return settings.threshold
    steps = (step for attempt in start.validation.read("attempts", Attempt) for step in attempt.steps)
    return quantile((step.confidence for step in steps), 2 * settings.quantile)


async def _with_alternative(solver: Solver, trace: Trace, step: Step, start: int, ceiling: float) -> Step:
    if step.confidence > ceiling:
        return step
    forked = trace.fork(least_certain(trace, slice(start, start + len(step.token_ids))))
    if solver.recipe.pairs.rejected == "step":
        forked, _ = await solver.finish_step(forked, start)
    ids = forked.token_ids
    return replace(step, alternative=Span("".join(solver.codec.pieces(ids)[start:]), ids[start:]))


async def _solution(solver: Solver, round_: int, sample: int, ceiling: float) -> Solution:
    settings, problem = solver.recipe.generate, solver.problem
    seed = derive_seed(solver.recipe.seed, "generate", round_, problem.id, sample)
    completion = await solver.sample([], settings.temperature(round_), settings.top_p, seed)
    trace, steps = completion.trace, solver.steps(completion.trace)
    starts = accumulate((len(step.token_ids) for step in steps), initial=0)
    steps = await asyncio.gather(
        *(_with_alternative(solver, trace, step, at, ceiling) for step, at in zip(steps, starts, strict=False))
    )
    answer = solver.rule.extract(solver.codec.decode(trace.token_ids))
    return Solution(
        problem.id, sample, solver.prompt_ids, steps, completion.finish, answer, solver.is_right(trace.token_ids)
    )


async def _solve(policy: Policy, round_: int, ceiling: float, problem: Problem) -> tuple[list[Solution], int]:
    solver = Solver(policy, problem, policy.recipe.generate.max_tokens)
    samples = (_solution(solver, round_, sample, ceiling) for sample in range(policy.recipe.generate.samples))
    return await asyncio.gather(*samples), solver.generated_tokens


async def _generate(run: Run, round_: int, start: Round, jobs: dict[int, Job]) -> None:
    problems, ceiling = problems_of_round(run, round_), _ceiling(run, start)
    async with open_policy(run.model(start.number), run.recipe) as policy:
        for shard, job in jobs.items():
            with job.drafting() as draft:
                # Enough problems to fill the engine's batch, and no more, so that their prefixes stay cached.
                limit = -(-2 * run.recipe.engine.capacity // run.recipe.generate.samples)
                work = partial(_solve, policy, round_, ceiling)
                results = await map_concurrently(work, run.shard_of(problems, shard), limit, job.path)
                solutions = [solution for samples, _ in results for solution in samples]
                draft.write("solutions", solutions)
                draft.stats = {
                    "solutions": len(solutions),
                    "right": sum(solution.correct for solution in solutions),
                    "truncated": sum(solution.finish == "length" for solution in solutions),
                    "overlong": sum(solution.finish == "overlong" for solution in solutions),
                    "steps": sum(len(solution.steps) for solution in solutions),
                    "generated_tokens": sum(tokens for _, tokens in results),
                }


def sampling_settings(run: Run, round_: int) -> dict[str, Any]:
    own = [f"generate.{key}" for key in ("samples", "top_p", "max_tokens")]
    temperature = {"generate.temperatures": run.recipe.generate.temperature(round_)}
    return run.settings(*DECODING, *own, "data.per_round") | temperature


def generate(run: Run, round_: int) -> None:
    start = start_of(run, round_)
    alternatives = ["pairs.threshold", "pairs.quantile", "pairs.rejected"] if run.recipe.critic_kind else []
    settings = sampling_settings(run, round_) | run.settings("shards", *alternatives)
    inputs = [run.store.require("prepare"), start.validation]
    jobs = {
        shard: run.job_with_model(f"round-{round_}/generate/shard-{shard}", start.number, settings, inputs)
        for shard in run.my_shards
    }
    if undone := {shard: job for shard, job in jobs.items() if not job.done()}:
        asyncio.run(_generate(run, round_, start, undone))
