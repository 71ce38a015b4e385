"""Writes a round's solutions: greedy ones with their forks, or samples with an alternative for each unsure step."""

import asyncio
import math
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from caspo.core.progress import map_concurrently
from caspo.core.records import Attempt, Problem, Solution, Step, Trace, text_of
from caspo.core.running import run_coroutine
from caspo.core.seeds import derive_seed
from caspo.engines.protocol import Completion
from caspo.inference.forks import TriedFork, review_by_forks
from caspo.inference.policy import Policy, Solver, open_policy
from caspo.method.confidence import least_certain, quantile
from caspo.method.path import Steps
from caspo.runs.history import Round, ended_before, start_of
from caspo.runs.obstacles import count_solutions
from caspo.runs.run import DECODING, Run
from caspo.runs.schedule import (
    Visit,
    budget_of_shard,
    earlier_generation,
    keeps_visits,
    problems_of_round,
    within_budget,
)
from caspo.stages.shard_queue import shard_queue
from caspo.store.artifacts import Draft, Job

ALTERNATIVES_AT_ONCE = 32  # for one solution. Each waits with a copy of all the tokens before it.


@dataclass(frozen=True)
class _Solved:
    """What came of one problem."""

    solutions: list[Solution]
    generated_tokens: int
    forks: list[TriedFork] = field(default_factory=list)

    @property
    def visit(self) -> Visit:
        steps = (step for solution in self.solutions for step in solution.steps)
        doubted = any(step.alternative or step.label in ("wrong", "unknown") for step in steps)
        return Visit(self.solutions[0].problem_id, all(each.correct for each in self.solutions) and not doubted)


def _ceiling(run: Run, start: Round) -> float:
    """Steps under this get an alternative. An `auto` τ is known only after critique, so this errs high."""
    settings = run.recipe.pairs
    if not run.recipe.critic_kind:
        return 0.0
    if settings.threshold != "auto":
        return settings.threshold
    steps = (step for attempt in start.validation.read("attempts", Attempt) for step in attempt.steps)
    return quantile((step.confidence for step in steps), 2 * settings.quantile)


async def _with_alternative(solver: Solver, trace: Trace, step: Step, before: Steps, ceiling: float) -> Step:
    if step.confidence > ceiling:
        return step
    start = before.tokens
    position = least_certain(trace, slice(start, start + len(step.token_ids)))
    ids = [*trace.token_ids[:position], trace.runner_ups[position]]
    if solver.recipe.pairs.rejected == "step":
        rest, _ = await solver.rest_of_step(ids, before)
        ids += rest.token_ids
    return replace(step, alternative=solver.span_from(ids, start))


def _solution(solver: Solver, sample: int, completion: Completion) -> Solution:
    ids, steps = completion.trace.token_ids, solver.steps(completion.trace)
    answer = solver.rule.extract(text_of(steps))
    return Solution(
        solver.problem.id, sample, solver.prompt_ids, steps, completion.finish, answer, solver.is_right(ids)
    )


async def _sampled(solver: Solver, round_: int, sample: int, ceiling: float) -> Solution:
    settings = solver.recipe.generate
    seed = derive_seed(solver.recipe.seed, "generate", round_, solver.problem.id, sample)
    completion = await solver.sample([], settings.temperature(round_), settings.top_p, seed)
    solution = _solution(solver, sample, completion)
    steps, places = Steps(solution.steps), asyncio.Semaphore(ALTERNATIVES_AT_ONCE)

    async def with_alternative(index: int) -> Step:
        async with places:
            return await _with_alternative(solver, completion.trace, steps[index], steps.first(index), ceiling)

    return replace(solution, steps=await asyncio.gather(*map(with_alternative, range(len(steps)))))


async def _sample(policy: Policy, round_: int, ceiling: float, problem: Problem) -> _Solved:
    solver = Solver(policy, problem, policy.recipe.generate.max_tokens)
    samples = (_sampled(solver, round_, sample, ceiling) for sample in range(policy.recipe.generate.samples))
    solutions = await asyncio.gather(*samples)
    return _Solved(solutions, solver.generated_tokens)


async def _fork(policy: Policy, problem: Problem) -> _Solved:
    solver = Solver(policy, problem, policy.recipe.generate.max_tokens)
    greedy = await solver.sample([])
    solution, forks = await review_by_forks(solver, _solution(solver, 0, greedy), greedy.trace)
    return _Solved([solution], solver.generated_tokens, forks)


def _write(run: Run, draft: Draft, results: list[_Solved]) -> None:
    solutions = [solution for result in results for solution in result.solutions]
    draft.write("solutions", solutions)
    if keeps_visits(run):
        draft.write("visits", [result.visit for result in results])
    if run.recipe.forking:
        draft.write("forks", [fork for result in results for fork in result.forks])
    draft.stats = {
        **count_solutions(solutions),
        "steps": sum(len(solution.steps) for solution in solutions),
        "generated_tokens": sum(result.generated_tokens for result in results),
    }


async def _generate(run: Run, round_: int, start: Round, jobs: dict[int, Job]) -> None:
    recipe, problems = run.recipe, problems_of_round(run, round_)
    budget = budget_of_shard(run, round_)
    async with open_policy(run.model(start.number), recipe, fitted=False) as policy:
        # Enough problems to fill the engine's batch, and no more, so that their prefixes stay cached.
        if recipe.forking:
            work, limit = partial(_fork, policy), recipe.engine.capacity
            most_solutions = 1 + recipe.critic.forks.limit
        else:
            work = partial(_sample, policy, round_, _ceiling(run, start))
            limit = math.ceil(2 * recipe.engine.capacity / recipe.generate.samples)
            most_solutions = recipe.generate.samples

        async def write_shard(job: Job, share: list[Problem]) -> None:
            policy.engine.start_afresh()
            solve = partial(map_concurrently, work, limit=limit, title=job.path)
            results = await within_budget(solve, share, budget, most_solutions * start.solution_tokens)
            with job.drafting(queue.seconds) as draft:
                _write(run, draft, results)

        async with shard_queue(recipe.engine) as queue:
            for shard, job in jobs.items():
                # A budget leaves out the last problems, so every shard needs its share of the first.
                share = run.shard_of(problems, shard) if budget is None else problems[shard :: recipe.shards]
                await queue.add(len(share), partial(write_shard, job, share))


def sampling_settings(run: Run, round_: int) -> dict[str, Any]:
    settings = run.settings(*DECODING, "generate.max_tokens", "data.per_round")
    if run.recipe.round_budget:
        settings["generate.budget / rounds"] = run.recipe.round_budget
    if run.recipe.forking:
        return settings | run.settings("critic.kind", "critic.forks")
    temperature = {"generate.temperatures": run.recipe.generate.temperature(round_)}
    return settings | run.settings("generate.samples", "generate.top_p") | temperature


def generate(run: Run, round_: int) -> None:
    if run.recipe.online or ended_before(run, round_):
        return
    recipe, start = run.recipe, start_of(run, round_)
    settings = sampling_settings(run, round_) | run.settings("shards")
    if recipe.reviews_samples:
        settings |= run.settings("pairs.threshold", "pairs.quantile", "pairs.rejected")
    inputs = [run.store.require("prepare"), start.validation, *earlier_generation(run, round_)]
    jobs = {
        shard: run.job_with_model(f"round-{round_}/generate/shard-{shard}", start.number, settings, inputs)
        for shard in run.my_shards
    }
    if undone := {shard: job for shard, job in jobs.items() if not job.done()}:
        run_coroutine(_generate(run, round_, start, undone))
