"""The two halves of calibration: steps are fitted on training problems, and strategies on validation problems."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from caspo.calibration.exploring import Explored
from caspo.calibration.fitting import fit_confidence, fit_recalibration
from caspo.core.progress import say
from caspo.core.records import Problem
from caspo.evaluation.results import attempt_all, is_overlong
from caspo.inference.abstaining import answering_settings
from caspo.inference.policy import open_policy
from caspo.models.basis import probe_of
from caspo.models.calibration import Calibration, Validated, encoded_probe
from caspo.recipe.schema import Recipe

FEWEST = 20  # problems with a right solution, and problems with a wrong one


def why_it_cannot_be_fitted(explored: Explored) -> str | None:
    for right, word in ((True, "right"), (False, "wrong")):
        count = sum(any(each.right == right for each in examples) for examples in explored.problems)
        if count < FEWEST:
            return f"only {count} problems had a {word} solution, and fitting needs {FEWEST}"
    return None


def fit_calibration(explored: Explored) -> Calibration:
    fit = fit_confidence(explored.problems)
    if not fit.finds_better:
        say("Confidence picks no better solution than the greedy one here, so CaT will keep that unless it is flawed.")
    probe = encoded_probe(probe_of(explored.basis, fit.direction))
    return Calibration(probe=probe, steps=fit.steps, whole=fit.whole, finds_better=fit.finds_better)


@dataclass(frozen=True)
class Trial:
    validated: Validated
    generated_tokens: int


async def validate_strategies(
    model: str, recipe: Recipe, problems: Sequence[Problem], strategies: Sequence[str], title: str
) -> dict[str, Trial]:
    """The model's folder must hold its calibration. What that says of these strategies so far is not used."""
    async with open_policy(model, recipe) as policy:
        assert policy.calibration
        bare = replace(policy, calibration=policy.calibration.model_copy(update={"strategies": {}}))
        made = await attempt_all(bare, problems, strategies, title)
    trials = {}
    for strategy, attempts in made.items():
        outcomes = [(each.confidence, each.branches_correct[each.best]) for each in attempts if not is_overlong(each)]
        settings = answering_settings(strategy, recipe)
        validated = Validated(settings=settings, recalibration=fit_recalibration(outcomes), outcomes=outcomes)
        trials[strategy] = Trial(validated, sum(each.generated_tokens for each in attempts))
    return trials
