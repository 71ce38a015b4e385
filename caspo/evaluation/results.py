"""Runs strategies over problems, and sums their attempts up as the RESULT of summary.json."""

import re
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from caspo.critics.reference import Reference
from caspo.evaluation.metrics import calibration_error, step_auc, wilson_interval
from caspo.evaluation.strategies import scored_attempt
from caspo.policy import Policy, Solver
from caspo.progress import map_concurrently
from caspo.records import Attempt, Label, Problem, text_of


async def attempt_all(
    policy: Policy, problems: Sequence[Problem], strategies: Sequence[str], title: str
) -> dict[str, list[Attempt]]:
    async def work(problem: Problem) -> list[Attempt]:
        solver = Solver(policy, problem, policy.recipe.evaluate.max_tokens)
        return [await scored_attempt(solver, strategy) for strategy in strategies]

    rows = await map_concurrently(work, problems, policy.recipe.engine.capacity, title)
    return {strategy: [row[index] for row in rows] for index, strategy in enumerate(strategies)}


def _labelled_steps(problem: Problem, attempt: Attempt) -> list[tuple[float, Label]]:
    if not problem.solution or attempt.branches[attempt.best].status != "finished":
        return []
    labels = Reference(problem).labels([step.text for step in attempt.steps])
    return [(step.confidence, label) for step, label in zip(attempt.steps, labels, strict=False)]


def summarise(
    round_: int | None, benchmark: str, strategy: str, problems: Sequence[Problem], attempts: Sequence[Attempt]
) -> dict[str, Any]:
    scores = [attempt.score for attempt in attempts]
    texts = [text_of(attempt.steps) for attempt in attempts]
    labelled = [step for pair in zip(problems, attempts, strict=True) for step in _labelled_steps(*pair)]
    right = [float(attempt.branches_correct[attempt.best]) for attempt in attempts]
    return {
        "round": round_,
        "benchmark": benchmark,
        "strategy": strategy,
        "n": len(attempts),
        "accuracy": fmean(scores),
        "interval": list(wilson_interval(fmean(scores), len(scores))),
        "generated_tokens": sum(attempt.generated_tokens for attempt in attempts),
        "ece": calibration_error([attempt.confidence for attempt in attempts], right),
        "step_auc": step_auc(labelled),
        "any_path_right": fmean(any(attempt.branches_correct) for attempt in attempts),
        "boxed": fmean("\\boxed{" in text for text in texts),
        "truncated": fmean(attempt.branches[attempt.best].status != "finished" for attempt in attempts),
        "solution_tokens": fmean(sum(len(step.token_ids) for step in attempt.steps) for attempt in attempts),
        "solution_steps": fmean(len(attempt.steps) for attempt in attempts),
        "entropy": fmean([step.entropy for attempt in attempts for step in attempt.steps] or [0.0]),
        "lets_per_solution": fmean(len(re.findall(r"\blet['’]s\b", text, re.IGNORECASE)) for text in texts),
    }
