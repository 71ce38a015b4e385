"""Which problems a round takes, and how many of them fit in its budget of tokens."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Protocol

from caspo.core.records import Problem
from caspo.runs.run import Run
from caspo.store.artifacts import Artifact

CLOSE_ENOUGH = 0.1  # with this share of its budget left, a round leaves the rest to the next


@dataclass(frozen=True)
class Visit:
    problem_id: str
    settled: bool  # it was solved and gave nothing to learn from


def keeps_visits(run: Run) -> bool:
    """Whether a round's problems depend on what the earlier rounds found."""
    recipe = run.recipe
    return not recipe.online and bool(recipe.generate.budget or recipe.self_taught)


def earlier_generation(run: Run, round_: int) -> list[Artifact]:
    numbers = range(1, round_) if keeps_visits(run) else []
    return [shard for number in numbers for shard in run.shards(f"round-{number}/generate")]


def _rotated(problems: list[Problem], first: int) -> list[Problem]:
    first %= len(problems)
    return problems[first:] + problems[:first]


def problems_of_round(run: Run, round_: int, count: int | None = None) -> list[Problem]:
    """New problems come first, beginning after those of the warm-up, and then those that have waited longest.

    A method that learns from its own right solutions does not return to a settled problem.
    """
    train = _rotated(run.problems("train"), run.recipe.sft.problems)
    count = min(count or len(train), run.recipe.data.per_round or len(train), len(train))
    if not keeps_visits(run):
        return _rotated(train, (round_ - 1) * count)[:count]
    visits = [visit for shard in earlier_generation(run, round_) for visit in shard.read("visits", Visit)]
    last_seen = {visit.problem_id: order for order, visit in enumerate(visits)}
    settled = {visit.problem_id for visit in visits if visit.settled and run.recipe.self_taught}
    waiting = [problem for problem in train if problem.id not in settled] or train
    return sorted(waiting, key=lambda problem: last_seen.get(problem.id, -1))[:count]


class Costed(Protocol):
    @property
    def generated_tokens(self) -> int: ...


def budget_of_shard(run: Run, round_: int) -> float | None:
    """A round makes up for what the earlier ones spent too much or too little."""
    if not run.recipe.round_budget:
        return None
    spent = sum(int(shard.stats["generated_tokens"]) for shard in earlier_generation(run, round_))
    return (round_ * run.recipe.round_budget - spent) / run.recipe.shards


async def within_budget[Result: Costed](
    solve: Callable[[list[Problem]], Awaitable[list[Result]]],
    problems: list[Problem],
    budget: float | None,
    dearest: float,
) -> list[Result]:
    """The results of as many of the first problems as the budget pays for. A problem that is begun is finished.

    The first wave fits even if each problem costs `dearest` tokens. The later ones go by what problems have cost.
    """
    if budget is None:
        return await solve(problems)
    results: list[Result] = []
    size = max(int(budget / dearest), 1)
    while wave := problems[len(results) : len(results) + size]:
        results += await solve(wave)
        spent = max(sum(result.generated_tokens for result in results), 1)
        left = budget - spent
        size = int(left * len(results) / spent) if left > CLOSE_ENOUGH * budget else 0
    return results
