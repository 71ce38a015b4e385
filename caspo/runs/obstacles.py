"""Why a run cannot learn, and what to do about it."""

from collections import Counter
from collections.abc import Iterable

from caspo.core.records import Attempt, Solution, text_of
from caspo.core.thinking import is_thinking
from caspo.critics.critic import Critic
from caspo.grading import rule_named
from caspo.recipe.builtin import CHECKER

HARDLY_ANY = 0.05  # of solutions right, or of solutions wrong
MOST = 0.5
MOSTLY_UNKNOWN = 0.9

_WHY_NO_PAIR = {
    "unknown": "the critic could not judge (try another critic.kind, or more critic.rollouts)",
    "confident": "were correct and confident (try harder problems, or a higher temperature)",
    "no_correction": "were wrong but had no usable correction",
    "no_alternative": "were unsure but had no alternative",
    "correct_alternative": "were unsure but had an alternative that was correct too",
    "after_error": "came after a wrong step",
    "all_alike": "had samples that all scored the same (try more generate.samples, or other problems)",
    "too_long": "gave a pair longer than train.max_length (raise it)",
}
_WHY_NO_FORK = {
    "unknown": "were in wrong solutions that no fork mended (try a higher critic.forks.limit, or easier problems)",
    "confident": "were correct and confident (try harder problems)",
}


def count_solutions(solutions: Iterable[Solution]) -> Counter[str]:
    counts = Counter(dict.fromkeys(("solutions", "right", "truncated", "overlong", "unanswered"), 0))
    for solution in solutions:
        counts["solutions"] += 1
        counts["right"] += solution.correct
        counts["truncated"] += solution.finish == "length"
        counts["overlong"] += solution.finish == "overlong"
        counts["unanswered"] += solution.finish == "end" and solution.answer is None
        if is_thinking(solution.text):
            counts["thinking"] += 1
    return counts


def count_attempts(attempts: Iterable[Attempt], max_tokens: int) -> Counter[str]:
    """Greedy attempts, counted as if they had been a round's solutions, which end at `max_tokens`."""
    counts = Counter[str]()
    for attempt in attempts:
        counts["solutions"] += 1
        if is_thinking(text_of(attempt.steps)):
            counts["thinking"] += 1
        if not attempt.steps:
            counts["overlong"] += 1
        elif attempt.branches[0].status != "finished" or attempt.generated_tokens > max_tokens:
            counts["truncated"] += 1
        elif attempt.answer is None:
            counts["unanswered"] += 1
        else:
            counts["right"] += bool(attempt.score)
    return counts


def obstacle(counts: Counter[str], limits: dict[str, int], rule: str = "math") -> str | None:
    """The first cause in these solutions, with its remedy. `limits` are the settings that bound their length."""
    total = counts["solutions"]
    if counts["overlong"] > MOST * total:
        return (
            f"{counts['overlong']} of {total} prompts fill the model's context. "
            "Shorten the problems or the prompt, or raise engine.context_length."
        )
    settings = " and ".join(f"{name} (now {value})" for name, value in limits.items())
    if counts["thinking"] > MOST * total:
        more_room = f"Raise {settings}" if counts["truncated"] > MOST * total else "Try a warm-up (sft.problems)"
        return (
            f"{counts['thinking']} of {total} solutions never finish thinking, and so give no answer. {more_room}, "
            "or turn thinking off if the model has a switch, such as chat_template_kwargs.enable_thinking=false."
        )
    if counts["truncated"] > MOST * total:
        return (
            f"{counts['truncated']} of {total} solutions are cut off before they end. Raise {settings}. "
            "If the model never stops, use its instruction-tuned form, or a warm-up (sft.problems)."
        )
    if counts["unanswered"] > MOST * (total - counts["truncated"] - counts["overlong"]):
        lacking, wanted = ("boxed or stated answer", "\\boxed{}") if rule_named(rule).boxed else ("answer", "its form")
        return (
            f"{counts['unanswered']} of {total} solutions end with no {lacking}. "
            f"Ask for {wanted} in `prompt`, or teach it with a warm-up on worked solutions (sft.problems)."
        )
    if counts["right"] < HARDLY_ANY * total:
        suspect = "that the checker accepts a right one" if rule == CHECKER else "the answers with `caspo problems`"
        return (
            f"Only {counts['right']} of {total} solutions are right. Check {suspect}; "
            "then try easier problems, a stronger model or a warm-up (sft.problems)."
        )
    if total - counts["right"] < HARDLY_ANY * total:
        return f"{counts['right']} of {total} solutions are right already. Try harder problems."
    return None


def unknown_verdicts(critic: Critic, unknown_rate: float) -> str | None:
    if not critic.remedy or unknown_rate < MOSTLY_UNKNOWN:
        return None
    return f"The {critic.recipe.critic.kind} critic could not judge {unknown_rate:.0%} of the steps. {critic.remedy}."


def without_pairs(unit: str, outcomes: Counter[str], forking: bool) -> str | None:
    """What became of a round's steps or problems."""
    wording = _WHY_NO_PAIR | (_WHY_NO_FORK if forking else {})
    fates = [f"{count} {wording[name]}" for name, count in outcomes.most_common() if count]
    return f"Of its {unit}, {'; '.join(fates)}." if fates else None
