"""A few pairs, solutions and searches to read, chosen by fixed rules from the first records."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from caspo.core.records import Attempt, Pair, Problem
from caspo.inference.strategies.strategy import is_a_search
from caspo.report.evidence import Evidence, Result

LOOKED_AT = 200  # attempts; ten times as many pairs, of which one kind can be rare
EACH = 2


@dataclass(frozen=True)
class Example:
    problem: Problem
    attempt: Attempt
    result: Result


def pairs(evidence: Evidence) -> list[tuple[int, Problem, Pair]]:
    """The first of each kind, for different problems, from the best round or else the last."""
    number, chosen = evidence.best["round"] or evidence.rounds[-1]["round"], dict[str, dict[str, Pair]]()
    if not number or evidence.run.recipe.online:
        return []
    for pair in islice(evidence.run.store.require(f"round-{number}/pair").read("pairs", Pair), 10 * LOOKED_AT):
        if len(of_kind := chosen.setdefault(pair.kind, {})) < EACH:
            of_kind.setdefault(pair.problem_id, pair)
    found = [pair for kind in sorted(chosen, reverse=True) for pair in chosen[kind].values()]
    problems = evidence.problems("train", {pair.problem_id for pair in found})
    return [(number, problems[pair.problem_id], pair) for pair in found]


def _attempts(evidence: Evidence, result: Result) -> Iterator[Attempt]:
    return islice((each for part in evidence.artifacts(result) for each in part.read("attempts", Attempt)), LOOKED_AT)


def _examples(evidence: Evidence, result: Result, attempts: list[Attempt]) -> list[Example]:
    problems = evidence.problems(evidence.problem_set(result), {attempt.problem_id for attempt in attempts})
    return [Example(problems[attempt.problem_id], attempt, result) for attempt in attempts]


def solutions(evidence: Evidence) -> list[Example]:
    """The best round's first right and first wrong validation solutions."""
    result = evidence.best["validation"]
    attempts = [attempt for attempt in _attempts(evidence, result) if attempt.steps]
    right, wrong = ([each for each in attempts if bool(each.score) == wanted][:EACH] for wanted in (True, False))
    return _examples(evidence, result, right + wrong)


def search(evidence: Evidence) -> Example | None:
    """The CaT search that shows the most: a pruned path, then the most kinds of ending, then the most paths."""

    def variety(attempt: Attempt) -> tuple[bool, int, int]:
        endings = {branch.status for branch in attempt.branches}
        return "pruned" in endings, len(endings), len(attempt.branches)

    for result in evidence.summary["results"]:
        if is_a_search(result["strategy"]):
            return _examples(evidence, result, [max(_attempts(evidence, result), key=variety)])[0]
    return None
