"""What a strategy declares, and how one is found and named."""

import re
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Any

from caspo.core.errors import CaspoError
from caspo.core.plugins import load_object, names_code, source_digest
from caspo.core.records import Branch, Status, Step, Trace, text_of
from caspo.engines.protocol import Completion
from caspo.inference.policy import Solver
from caspo.method.confidence import path_confidence
from caspo.method.fitted import reconciled
from caspo.recipe.builtin import STRATEGIES
from caspo.recipe.schema import Recipe


def _of_the_chosen(right: list[bool], chosen: int) -> float:
    return float(right[chosen])


@dataclass(frozen=True)
class Strategy:
    explore: Callable[[Solver], Awaitable[list[Branch]]]  # the branches then vote, each with its weight
    settings: tuple[str, ...] = ()  # those of the recipe that it reads, for the stage's fingerprint
    searches: bool = False  # its branches are a tree, and not independent samples
    score: Callable[[list[bool], int], float] = _of_the_chosen  # from which branches are right, and the vote's winner


def strategy_named(name: str) -> Strategy:
    if names_code(name):
        from caspo.inference.strategies.own import own_strategy  # which is built on this module

        return own_strategy(name)
    family, _, count = name.partition("@")
    if f"{family}@K" in STRATEGIES:
        strategy: Strategy = load_object(STRATEGIES[f"{family}@K"])(int(count))
    else:
        strategy = load_object(STRATEGIES[name])
    return strategy


def fingerprint_of(name: str, recipe: Recipe) -> dict[str, Any]:
    keys = strategy_named(name).settings
    try:
        settings = recipe.values(*keys)
    except AttributeError as error:
        raise CaspoError(f"The `settings` of the strategy {name} must be a tuple of recipe keys: {error}.") from None
    return settings | ({"strategy.source": source_digest(name)} if names_code(name) else {})


def short_name(name: str) -> str:
    """For paths, metrics and tables: `code/mine.py:best` is `mine.best`. No built-in name has a dot."""
    if not names_code(name):
        return name
    place, _, function = name.rpartition(":")
    module = re.split(r"[./\\]", place.removesuffix(".py"))[-1]
    return ".".join(re.sub(r"[^A-Za-z0-9-]", "_", part) for part in (module or "_", function))


def by_short_name(names: Iterable[str]) -> dict[str, str]:
    """Each once, in order. Some file systems ignore case, so short names must differ in more than that."""
    found: dict[str, str] = {}
    for name in names:
        if (other := found.setdefault(short_name(name).lower(), name)) != name:
            raise CaspoError(f"The strategies {other} and {name} would share the name {short_name(name)}. Rename one.")
    return {short_name(name): name for name in found.values()}


def check_strategies(recipe: Recipe) -> None:
    """Loads each one that the recipe names, so that a fault in it shows before a model is loaded."""
    extra = (name for names in recipe.evaluate.extra.values() for name in names)
    for name in by_short_name([*recipe.evaluate.strategies, *extra]).values():
        fingerprint_of(name, recipe)


def is_a_search(name: str) -> bool:
    """False for a user's, since reading a stored run must not run the code that it names."""
    return name in STRATEGIES and strategy_named(name).searches


def judged_whole(solver: Solver, trace: Trace, steps: list[Step]) -> list[Step]:
    """The steps of a solution that has ended, with what fitted confidence then makes of them."""
    if not (fitted := solver.policy.fitted):
        return steps
    return reconciled(steps, path_confidence(steps, solver.policy.confidence), fitted.whole.confidence(trace))


def branch_of(solver: Solver, completion: Completion, status: Status | None = None) -> Branch:
    steps = solver.steps(completion.trace)
    status = status or ("finished" if completion.finish == "end" else "truncated")
    if status == "finished":
        steps = judged_whole(solver, completion.trace, steps)
    answer = None if status == "pruned" else solver.rule.extract(text_of(steps))
    return Branch(steps, status, answer, path_confidence(steps, solver.policy.confidence), float(status == "finished"))
