"""Uses a model outside a run, on one question at a time."""

from collections.abc import Sequence
from typing import Any

from caspo.core.errors import CaspoError
from caspo.core.records import Problem
from caspo.inference.attempts import attempt
from caspo.inference.policy import Policy, Solver, open_policy
from caspo.inference.strategies.strategy import check_strategies
from caspo.models.folders import model_card
from caspo.recipe.load import build_recipe
from caspo.recipe.schema import Recipe


def recipe_for(model: str, overrides: Sequence[str] = ()) -> Recipe:
    """A model that CASPO trained brings its own prompt, step settings and search threshold."""
    return build_recipe(model_card(model) | {"model": model}, overrides, "Settings")


async def answer(policy: Policy, question: str, strategy: str) -> dict[str, Any]:
    if not question.strip():
        raise CaspoError("The question is empty.")
    solver = Solver(
        policy, Problem("question", question, "", rule=policy.recipe.data.rule_name), policy.recipe.evaluate.max_tokens
    )
    if (length := len(solver.prompt_ids)) >= (context := policy.engine.context_length):
        raise CaspoError(
            f"The prompt has {length} tokens and the model's context holds {context}. Shorten the question."
        )
    made = await attempt(solver, strategy)
    return {
        "question": question,
        "answer": made.answer,
        "confidence": made.confidence,
        "strategy": strategy,
        "status": made.branches[made.best].status,
        "paths": len(made.branches),
        "generated_tokens": made.generated_tokens,
        "steps": [{"text": step.text, "entropy": step.entropy, "confidence": step.confidence} for step in made.steps],
    }


async def solve(recipe: Recipe, question: str, strategy: str) -> dict[str, Any]:
    check_strategies(recipe)
    async with open_policy(recipe.model, recipe) as policy:
        return await answer(policy, question, strategy)
