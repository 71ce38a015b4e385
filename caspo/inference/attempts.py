"""From a strategy's branches to an answer with its confidence, and to a score."""

from dataclasses import replace

from caspo.core.records import Attempt, text_of
from caspo.grading.problems import is_correct
from caspo.inference.abstaining import abstains, validation_of
from caspo.inference.policy import Solver
from caspo.inference.strategies.strategy import strategy_named
from caspo.method.voting import fitted_confidence, tally


async def attempt(solver: Solver, strategy: str) -> Attempt:
    """Answers without seeing the gold. One solver's attempts must not overlap, as they share its token count."""
    before, chosen = solver.generated_tokens, strategy_named(strategy)
    branches = await chosen.explore(solver)
    vote = tally(branches, solver.rule.same)
    best = branches[vote.best]
    if solver.policy.fitted:
        confidence = fitted_confidence(branches, vote)
    elif len(branches) == 1 or chosen.searches:
        confidence = vote.share * best.confidence
    else:
        confidence = vote.share * sum(branch.status == "finished" for branch in branches) / len(branches)
    abstained = abstains(solver.policy, strategy, confidence)
    if validated := validation_of(solver.policy, strategy):
        confidence = validated.recalibration(confidence)
    tokens = solver.generated_tokens - before
    return Attempt(solver.problem.id, best.answer, confidence, tokens, branches, vote.best, abstained=abstained)


async def scored_attempt(solver: Solver, strategy: str) -> Attempt:
    """Under every strategy, only a solution that ends can be right, as only such a one votes or is trained on."""
    made, problem = await attempt(solver, strategy), solver.problem
    right = [
        branch.status == "finished" and is_correct(problem, text_of(branch.steps), solver.recipe.data)
        for branch in made.branches
    ]
    return replace(made, score=strategy_named(strategy).score(right, made.best), branches_correct=right)
