"""CaT as a strategy. `caspo.method.search` is the search itself."""

from functools import partial

from caspo.core.records import Branch
from caspo.grading.problems import has_false_calculation
from caspo.inference.policy import Solver
from caspo.inference.strategies.strategy import Strategy
from caspo.method.search import Search


async def cat(solver: Solver) -> list[Branch]:
    """A threshold that is still `auto` has not been fitted for this model, so nothing is pruned by it."""
    settings = solver.recipe.search
    threshold = 0.0 if settings.threshold == "auto" else settings.threshold
    rule, false = solver.rule, partial(has_false_calculation, solver.problem)
    return await Search(solver, rule.extract, rule.same, false, settings, solver.recipe.confidence, threshold).run()


CAT = Strategy(cat, ("search",), searches=True)
