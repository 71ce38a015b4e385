"""Scores a model outside a run."""

from typing import Any

from caspo.core.records import Problem
from caspo.evaluation.results import attempt_all, summarise
from caspo.inference.policy import open_policy
from caspo.inference.strategies.strategy import check_strategies
from caspo.recipe.schema import Recipe


async def evaluate(recipe: Recipe, benchmarks: dict[str, list[Problem]]) -> list[dict[str, Any]]:
    check_strategies(recipe)
    results = []
    async with open_policy(recipe.model, recipe) as policy:
        for name, problems in benchmarks.items():
            attempts = await attempt_all(policy, problems, list(dict.fromkeys(recipe.evaluate.strategies)), name)
            results += [summarise(None, name, strategy, problems, made) for strategy, made in attempts.items()]
    return results
