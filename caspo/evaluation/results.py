"""Runs strategies over problems, and sums their attempts up as the RESULT of summary.json."""

import asyncio
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean
from typing import Any

from caspo.core.errors import CaspoError
from caspo.core.progress import map_concurrently, say
from caspo.core.records import Attempt, Branch, Label, Problem, text_of
from caspo.evaluation.metrics import auc, calibration_error, step_auc, wilson_interval
from caspo.grading.reference import Reference
from caspo.inference.attempts import scored_attempt
from caspo.inference.policy import Policy, Solver
from caspo.store.artifacts import Artifact

NAMED = 3  # overlong problems that a message lists
_NEVER_BEGUN = Branch([], "abandoned", None, 0.0, 0.0)


def is_overlong(attempt: Attempt) -> bool:
    """The prompt alone filled the context, so the model was not asked and the attempt says nothing about it."""
    return attempt.branches == [_NEVER_BEGUN]


def scored_rows(artifact: Artifact, columns: list[str]) -> Iterator[dict[str, Any]]:
    """Some columns of the stored attempts that count. Whole attempts are decoded only if one may be overlong."""
    rows = list(artifact.rows("attempts", [*columns, "generated_tokens"]))
    if all(row["generated_tokens"] for row in rows):
        return iter(rows)
    return (
        row for row, attempt in zip(rows, artifact.read("attempts", Attempt), strict=True) if not is_overlong(attempt)
    )


async def attempt_all(
    policy: Policy, problems: Sequence[Problem], strategies: Sequence[str], title: str
) -> dict[str, list[Attempt]]:
    """One attempt for each strategy and problem. `summarise` leaves out those whose prompt fills the context."""
    context, overlong = policy.engine.context_length, []

    async def work(problem: Problem) -> list[Attempt]:
        solver = Solver(policy, problem, policy.recipe.evaluate.max_tokens)
        if len(solver.prompt_ids) >= context:
            overlong.append(f"{problem.id} ({len(solver.prompt_ids)} tokens)")
            return [Attempt(problem.id, None, 0.0, 0, [_NEVER_BEGUN], 0, 0.0, [False]) for _ in strategies]
        return await asyncio.gather(*(scored_attempt(solver.counting_apart(), strategy) for strategy in strategies))

    rows = await map_concurrently(work, problems, policy.recipe.engine.capacity, title)
    if overlong:
        cause = (
            f"{title}: the prompt fills the model's context of {context} tokens in {len(overlong)} of {len(problems)} "
            f"problems: {', '.join(overlong[:NAMED])}{' and others' if len(overlong) > NAMED else ''}."
        )
        remedy = "Shorten them, raise engine.context_length if it is set, or choose a model with a longer context."
        if len(overlong) == len(problems):
            raise CaspoError(f"{cause} Nothing can be scored. {remedy}")
        say(f"{cause} They are left out of the score. {remedy}")
    return {strategy: [row[index] for row in rows] for index, strategy in enumerate(strategies)}


def _labelled_steps(problem: Problem, attempt: Attempt) -> list[tuple[float, Label]]:
    if not problem.solution or attempt.branches[attempt.best].status != "finished":
        return []
    labels = Reference(problem).labels([step.text for step in attempt.steps])
    return [(step.confidence, label) for step, label in zip(attempt.steps, labels, strict=False)]


def _figures(attempt: Attempt) -> dict[str, float]:
    """Those of which a result gives the mean."""
    text = text_of(attempt.steps)
    return {
        "any_path_right": any(attempt.branches_correct),
        "boxed": "\\boxed{" in text,
        "truncated": attempt.branches[attempt.best].status != "finished",
        "solution_tokens": sum(len(step.token_ids) for step in attempt.steps),
        "solution_steps": len(attempt.steps),
        "lets_per_solution": len(re.findall(r"\blet['’]s\b", text, re.IGNORECASE)),
    }


def _under_a_bound(abstentions: list[bool | None], right: list[float]) -> dict[str, float | None]:
    """Accuracy counts every answer, given or not. These count only those that were given."""
    if None in abstentions:
        return {}
    errors = [1 - each for abstained, each in zip(abstentions, right, strict=True) if not abstained]
    return {"coverage": len(errors) / len(right), "answered_error": fmean(errors) if errors else None}


def summarise(
    round_: int | None, benchmark: str, strategy: str, problems: Iterable[Problem], attempts: Iterable[Attempt]
) -> dict[str, Any]:
    """Keeps a few numbers of each attempt, so that the attempts need not fit in memory."""
    scores, confidences, right, labelled, entropies = [], [], [], [], []
    totals, tokens, overlong = Counter[str](), 0, 0
    abstentions: list[bool | None] = []
    for problem, attempt in zip(problems, attempts, strict=True):
        if is_overlong(attempt):
            overlong += 1
            continue
        scores.append(attempt.score)
        confidences.append(attempt.confidence)
        right.append(float(attempt.branches_correct[attempt.best]))
        abstentions.append(attempt.abstained)
        labelled += _labelled_steps(problem, attempt)
        entropies += [step.entropy for step in attempt.steps]
        totals.update(_figures(attempt))
        tokens += attempt.generated_tokens
    return {
        "round": round_,
        "benchmark": benchmark,
        "strategy": strategy,
        "n": len(scores),
        **({"overlong": overlong} if overlong else {}),
        "accuracy": fmean(scores),
        "interval": list(wilson_interval(fmean(scores), len(scores))),
        "generated_tokens": tokens,
        "ece": calibration_error(confidences, right),
        "auc": auc(zip(confidences, map(bool, right), strict=True)),
        **_under_a_bound(abstentions, right),
        "step_auc": step_auc(labelled),
        "entropy": fmean(entropies or [0.0]),
        **{name: total / len(scores) for name, total in totals.items()},
    }
