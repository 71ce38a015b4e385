"""The baselines that learn from whole solutions: DPO-VP and rejection sampling."""

import random
from collections.abc import Iterable, Iterator
from itertools import groupby

from caspo.core.records import Pair, Solution
from caspo.core.seeds import derive_seed
from caspo.recipe.methods import Pairing, WholeSolutionMethod


def _score(solution: Solution) -> int:
    if solution.correct:
        return 1
    has_an_answer = solution.finish == "end" and solution.answer is not None
    return 0 if has_an_answer else -1


def _ids(solution: Solution) -> list[int]:
    return [token for step in solution.steps for token in step.token_ids]


def whole_solution_pairs(solutions: Iterable[Solution], pairing: Pairing) -> Iterator[Pair]:
    """For each problem, the longest of its best solutions over a random one of its worst. Each outcome is counted."""
    for problem_id, group in groupby(solutions, key=lambda solution: solution.problem_id):
        samples = list(group)
        scores = list(map(_score, samples))
        if max(scores) == min(scores):
            pairing.outcomes["all_alike"] += 1
            continue
        best, worst = ([each for each in samples if _score(each) == pick(scores)] for pick in (max, min))
        chosen = max(best, key=lambda solution: len(_ids(solution)))
        rejected = random.Random(derive_seed(pairing.seed, problem_id)).choice(worst)
        prompt, sides = chosen.prompt_ids, (_ids(chosen), _ids(rejected))
        if len(prompt) + max(map(len, sides)) > pairing.max_length:
            pairing.outcomes["too_long"] += 1
            continue
        pairing.outcomes["wrong"] += 1
        yield Pair(problem_id, "wrong", prompt, *sides, len(prompt), "", chosen.text, rejected.text)


def right_solutions(solutions: Iterable[Solution], pairing: Pairing) -> Iterator[Pair]:
    """Rejection sampling: the distinct right solutions of each problem that is not always solved. None is rejected."""
    for problem_id, group in groupby(solutions, key=lambda solution: solution.problem_id):
        samples = list(group)
        rights = list(filter(pairing.is_sound, samples))
        if len(rights) in (0, len(samples)):
            pairing.outcomes["all_alike"] += 1
            continue
        for ids, right in {tuple(_ids(each)): each for each in rights}.items():
            prompt = right.prompt_ids
            if len(prompt) + len(ids) > pairing.max_length:
                pairing.outcomes["too_long"] += 1
                continue
            pairing.outcomes["wrong"] += 1
            yield Pair(problem_id, "wrong", prompt, list(ids), [], len(prompt), "", right.text, "")


DPO_VP = WholeSolutionMethod(
    preset={"generate": {"samples": 8}, "train": {"dpo_weight": 1, "beta": 0.1, "nll_weight": 0, "epochs": 1}},
    pairs=whole_solution_pairs,
)
REJECTION_SAMPLING = WholeSolutionMethod(
    preset={"generate": {"samples": 4}, "train": {"dpo_weight": 0}},
    pairs=right_solutions,
    has_rejected_side=False,
    self_taught=True,
)
