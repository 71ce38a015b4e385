"""Scores a model outside a run."""

from typing import Any

from caspo.core.records import Problem
from caspo.evaluation.answers import ScoredAnswer, scored_answers
from caspo.evaluation.results import attempt_all, summarise
from caspo.inference.abstaining import require_bound
from caspo.inference.policy import Policy


async def evaluate(
    policy: Policy, benchmarks: dict[str, list[Problem]]
) -> tuple[list[dict[str, Any]], list[ScoredAnswer]]:
    """A result for each benchmark and each of the recipe's strategies, and the answers behind them."""
    results, answers = [], list[ScoredAnswer]()
    strategies = list(dict.fromkeys(policy.recipe.evaluate.strategies))
    for strategy in strategies:
        require_bound(policy, strategy)
    for name, problems in benchmarks.items():
        for strategy, attempts in (await attempt_all(policy, problems, strategies, name)).items():
            results.append(summarise(None, name, strategy, problems, attempts))
            answers += scored_answers(name, strategy, problems, attempts)
    return results, answers
