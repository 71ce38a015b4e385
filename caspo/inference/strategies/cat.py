"""CaT as a strategy. `caspo.method.search` is the search itself."""

from functools import partial

from caspo.core.records import Branch
from caspo.grading.problems import has_false_calculation
from caspo.inference.policy import Solver
from caspo.inference.strategies.strategy import Strategy, judged_whole
from caspo.method.search import FittedSearch, RepairingSearch, Search


async def cat(solver: Solver) -> list[Branch]:
    """A threshold that is still `auto` has not been fitted for this model, so nothing is pruned by it."""
    settings = solver.recipe.search
    threshold = 0.0 if settings.threshold == "auto" else settings.threshold
    rule, false = solver.rule, partial(has_false_calculation, solver.problem)
    search = Search
    if fitted := solver.policy.fitted:
        search = FittedSearch if fitted.finds_better else RepairingSearch
    confidence, judge = solver.policy.confidence, partial(judged_whole, solver)
    return await search(solver, rule.extract, rule.same, false, settings, confidence, threshold, judge).run()


_SETTINGS = ("paths", "threshold", "min_odds", "sharpness", "miscalculation", "sure")
CAT = Strategy(cat, tuple(f"search.{key}" for key in _SETTINGS), searches=True)
