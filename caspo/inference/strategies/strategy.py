"""What a strategy declares."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from caspo.core.plugins import load_object
from caspo.core.records import Branch, Status, text_of
from caspo.engines.protocol import Completion
from caspo.inference.policy import Solver
from caspo.method.confidence import path_confidence
from caspo.recipe.builtin import STRATEGIES


def _of_the_chosen(right: list[bool], chosen: int) -> float:
    return float(right[chosen])


@dataclass(frozen=True)
class Strategy:
    explore: Callable[[Solver], Awaitable[list[Branch]]]  # the branches then vote, each with its weight
    settings: tuple[str, ...] = ()  # those of the recipe that it reads, for the stage's fingerprint
    searches: bool = False  # its branches are a tree, and not independent samples
    score: Callable[[list[bool], int], float] = _of_the_chosen  # from which branches are right, and the vote's winner


def strategy_named(name: str) -> Strategy:
    family, _, count = name.partition("@")
    if f"{family}@K" in STRATEGIES:
        strategy: Strategy = load_object(STRATEGIES[f"{family}@K"])(int(count))
    else:
        strategy = load_object(STRATEGIES.get(name, name))
    return strategy


def is_a_search(name: str) -> bool:
    """False for a user's, since reading a stored run must not run the code that it names."""
    return name in STRATEGIES and strategy_named(name).searches


def branch_of(solver: Solver, completion: Completion, status: Status | None = None) -> Branch:
    steps = solver.steps(completion.trace)
    status = status or ("finished" if completion.finish == "end" else "truncated")
    answer = None if status == "pruned" else solver.rule.extract(text_of(steps))
    return Branch(steps, status, answer, path_confidence(steps, solver.recipe.confidence), float(status == "finished"))
