"""The strategies that vote over independent samples."""

import asyncio
from functools import partial
from statistics import fmean

from caspo.core.records import Branch
from caspo.core.seeds import derive_seed
from caspo.engines.protocol import Completion
from caspo.inference.policy import Solver
from caspo.inference.strategies.strategy import Strategy, branch_of
from caspo.method.voting import chance_that_leader_is_ahead, tally

SETTLED = 0.95  # where adaptive consistency and deepconf stop sampling
SAMPLING = tuple(f"evaluate.{key}" for key in ("samples", "temperature", "top_p", "window"))


def sample_seed(solver: Solver, number: int) -> int:
    return derive_seed(solver.recipe.seed, "evaluate", solver.problem.id, number)


async def _sample(solver: Solver, number: int) -> Completion:
    settings = solver.recipe.evaluate
    return await solver.sample([], settings.temperature, settings.top_p, sample_seed(solver, number))


async def samples(solver: Solver, count: int) -> list[Completion]:
    return list(await asyncio.gather(*(_sample(solver, number) for number in range(count))))


async def self_consistency(solver: Solver, count: int | None = None) -> list[Branch]:
    return [branch_of(solver, sample) for sample in await samples(solver, count or solver.recipe.evaluate.samples)]


async def adaptive_consistency(solver: Solver) -> list[Branch]:
    """Samples one at a time, until the leading answer is very likely the model's most common one."""
    branches = []
    for number in range(solver.recipe.evaluate.samples):
        branches.append(branch_of(solver, await _sample(solver, number)))
        vote = tally(branches, solver.rule.same)
        if chance_that_leader_is_ahead(round(vote.lead), round(vote.second)) >= SETTLED:
            break
    return branches


SELF_CONSISTENCY = Strategy(self_consistency, SAMPLING)
ADAPTIVE_CONSISTENCY = Strategy(adaptive_consistency, SAMPLING)


def average_of(count: int) -> Strategy:
    return Strategy(partial(self_consistency, count=count), SAMPLING, score=lambda right, _: fmean(right))


def any_of(count: int) -> Strategy:
    return Strategy(partial(self_consistency, count=count), SAMPLING, score=lambda right, _: float(any(right)))
