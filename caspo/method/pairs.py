"""Turns reviewed solutions into step-level preference pairs (Section 3.2)."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Literal

from caspo.core.records import Pair, Solution, Span, Step, text_of
from caspo.method.prefixes import common_length
from caspo.recipe.schema import PairSettings

Preference = tuple[Literal["wrong", "unsure"], Span, Span]  # kind, chosen, rejected


def preference(step: Step, threshold: float | None, settings: PairSettings) -> Preference | str:
    """The pair that a step gives, or the reason why it gives none. With no threshold, an alternative marks doubt."""
    own = Span(step.text, step.token_ids)
    if step.label == "wrong":
        if not step.correction or step.correction.text.split() == step.text.split():
            return "no_correction"
        return "wrong", step.correction, own
    if step.label != "correct":
        return "unknown" if step.label else "after_error"
    unsure = step.alternative is not None if threshold is None else step.confidence < threshold
    if not unsure:
        return "confident"
    if not step.alternative:
        return "no_alternative"
    if settings.drop_correct_alternatives and step.alternative_label == "correct":
        return "correct_alternative"
    if settings.drop_correct_alternatives and step.alternative_label == "unknown":
        return "unknown"
    return "unsure", own, step.alternative


def _tail(solution: Solution, index: int) -> list[int]:
    """What is known to lead from the chosen step to the right answer."""
    step, later = solution.steps[index], solution.steps[index + 1 :]
    if step.correction:
        return step.correction.tail_ids
    sound = solution.correct and all(each.label == "correct" for each in later)
    return [token for each in later for token in each.token_ids] if sound else []


def distinct_steps(solutions: Iterable[Solution]) -> Iterator[tuple[Solution, int]]:
    """Each step once, however many of a problem's samples took it after the same prefix."""
    problem, seen = None, dict[tuple[int, ...], int]()  # numbers each step, by the one before it and its tokens
    for solution in solutions:
        if solution.problem_id != problem:
            problem, seen = solution.problem_id, {}
        number = -1
        for index, step in enumerate(solution.steps):
            if (key := (number, *step.token_ids)) not in seen:
                seen[key] = len(seen)
                yield solution, index
            number = seen[key]


def build_pairs(
    solutions: Iterable[Solution],
    threshold: float | None,
    settings: PairSettings,
    max_length: float,
    outcomes: Counter[str],
) -> Iterator[Pair]:
    """Counts how many distinct steps had each outcome. A problem's solutions must be adjacent."""
    for solution, index in distinct_steps(solutions):
        found = preference(solution.steps[index], threshold, settings)
        if isinstance(found, str):
            outcomes[found] += 1
            continue
        kind, chosen, rejected = found
        prefix_ids = solution.prefix_ids(index)
        if len(prefix_ids) + max(len(chosen.token_ids), len(rejected.token_ids)) > max_length:
            outcomes["too_long"] += 1
            continue
        outcomes[kind] += 1
        tail = _tail(solution, index) if settings.tails else []
        yield (
            Pair(
                problem_id=solution.problem_id,
                kind=kind,
                prefix_ids=prefix_ids,
                chosen_ids=chosen.token_ids,
                rejected_ids=rejected.token_ids,
                prompt_length=len(solution.prompt_ids),
                prefix_text=text_of(solution.steps[:index]),
                chosen_text=chosen.text,
                rejected_text=rejected.text,
                tail_ids=tail if len(prefix_ids) + len(chosen.token_ids) + len(tail) <= max_length else [],
            )
        )


def at_the_fork(pair: Pair) -> Pair:
    """The pair as one token against another. What the steps share joins the prefix, and the rest the tail."""
    shared = common_length(pair.chosen_ids, pair.rejected_ids)
    return replace(
        pair,
        prefix_ids=pair.prefix_ids + pair.chosen_ids[:shared],
        chosen_ids=pair.chosen_ids[shared : shared + 1],
        rejected_ids=pair.rejected_ids[shared : shared + 1],
        tail_ids=pair.chosen_ids[shared + 1 :] + pair.tail_ids,
    )
