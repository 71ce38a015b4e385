"""What a recipe has calibrated, and what came of it. This imports no model library."""

from caspo.core.records import Problem
from caspo.inference.strategies.strategy import by_short_name
from caspo.method.abstention import fewest_answers
from caspo.models.calibration import Validated
from caspo.recipe.schema import Recipe


def fitting_problems(train: list[Problem], recipe: Recipe) -> list[Problem]:
    """Rounds begin at the other end, so the model is least likely to have been trained on these."""
    return train[-recipe.calibrate.problems :]


def calibrated_strategies(recipe: Recipe) -> dict[str, str]:
    """By short name. CaT is what a model answers with by default; avg@K and pass@K only measure."""
    return by_short_name(["greedy", "cat", *(name for name in recipe.evaluate.strategies if "@" not in name)])


def in_words(validated: Validated, max_error: float | None) -> str:
    outcomes = validated.outcomes
    accuracy = f"{sum(right for _, right in outcomes) / len(outcomes):.1%} right on {len(outcomes)} validation problems"
    if not max_error:
        return accuracy
    if (threshold := validated.threshold(max_error)) is None:
        return (
            f"{accuracy}. It will abstain on every question: an error under {max_error:.1%} cannot be shown without "
            f"at least {fewest_answers(max_error)} sure answers. Raise search.max_error or data.validation_size."
        )
    share = sum(confidence >= threshold for confidence, _ in outcomes) / len(outcomes)
    return f"{accuracy}; it answers {share:.0%} of them under search.max_error"
