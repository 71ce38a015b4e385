"""What the baselines make of whole solutions: DPO-VP's pairs, and the rewards of the online methods."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from caspo.records import Pair, Solution
from caspo.seeds import derive_seed


def reward(method: str, right: bool, boxed: bool) -> float:
    if method in ("simple-rl-zero", "ppo"):
        return (1.0 if right else -0.5) if boxed else -1.0
    return float(right)


def _score(solution: Solution) -> int:
    return 1 if solution.correct else 0 if solution.finish == "end" and solution.answer is not None else -1


def _ids(solution: Solution) -> list[int]:
    return [token for step in solution.steps for token in step.token_ids]


def whole_solution_pairs(
    solutions: Iterable[Solution], seed: int, max_length: int, outcomes: Counter[str]
) -> Iterator[Pair]:
    """For each problem, the longest of its best solutions over a random one of its worst. Each outcome is counted."""
    for problem_id, group in groupby(solutions, key=lambda solution: solution.problem_id):
        samples = list(group)
        scores = list(map(_score, samples))
        if max(scores) == min(scores):
            outcomes["all_alike"] += 1
            continue
        best, worst = ([each for each in samples if _score(each) == pick(scores)] for pick in (max, min))
        chosen = max(best, key=lambda solution: len(_ids(solution)))
        rejected = random.Random(derive_seed(seed, problem_id)).choice(worst)
        prompt, sides = chosen.prompt_ids, (_ids(chosen), _ids(rejected))
        if len(prompt) + max(map(len, sides)) > max_length:
            outcomes["too_long"] += 1
            continue
        outcomes["wrong"] += 1
        yield Pair(problem_id, "wrong", prompt, *sides, len(prompt), "", chosen.text, rejected.text)


def right_solutions(
    solutions: Iterable[Solution], is_right: Callable[[Solution], bool], max_length: int, outcomes: Counter[str]
) -> Iterator[Pair]:
    """Rejection sampling: the distinct right solutions of each problem that is not always solved. None is rejected."""
    for problem_id, group in groupby(solutions, key=lambda solution: solution.problem_id):
        samples = list(group)
        rights = list(filter(is_right, samples))
        if len(rights) in (0, len(samples)):
            outcomes["all_alike"] += 1
            continue
        for ids, right in {tuple(_ids(each)): each for each in rights}.items():
            prompt = right.prompt_ids
            if len(prompt) + len(ids) > max_length:
                outcomes["too_long"] += 1
                continue
            outcomes["wrong"] += 1
            yield Pair(problem_id, "wrong", prompt, list(ids), [], len(prompt), "", right.text, "")
