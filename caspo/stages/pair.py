"""Fixes the round's threshold and builds its preference pairs."""

from collections import Counter
from collections.abc import Iterator

from caspo.evaluation.metrics import step_auc
from caspo.method.confidence import quantile
from caspo.method.pairs import build_pairs, distinct_steps
from caspo.progress import say
from caspo.records import Solution
from caspo.stages.run import Run

_WHY_NO_PAIR = {
    "unknown": "the critic could not judge (try another critic.kind, or more critic.rollouts)",
    "confident": "were correct and confident (try harder problems, or a higher temperature)",
    "no_correction": "were wrong but had no usable correction",
    "no_alternative": "were unsure but had no alternative",
    "correct_alternative": "were unsure but had an alternative that was correct too",
    "after_error": "came after a wrong step",
    "too_long": "gave a pair longer than train.max_length (raise it)",
}


def _why_none(round_: int, outcomes: Counter[str]) -> str:
    reasons = [f"{count} {_WHY_NO_PAIR[name]}" for name, count in outcomes.most_common() if count]
    detail = f"Of its steps, {'; '.join(reasons)}" if reasons else "No prompt fits in the model's context"
    return f"Round {round_} gave no pairs to train on, so the run ends there. {detail}."


def pair(run: Run, round_: int) -> None:
    path, settings = f"round-{round_}/critique", run.recipe.pairs
    job = run.store.job(f"round-{round_}/pair", run.settings("pairs", "train.max_length"), run.shards(path))
    if job.done():
        return

    def solutions() -> Iterator[Solution]:
        return run.read_shards(path, "solutions", Solution)

    with job.drafting() as draft:
        steps = (solution.steps[index] for solution, index in distinct_steps(solutions()))
        labelled = [(step.confidence, step.label) for step in steps if step.label]
        correct = (confidence for confidence, label in labelled if label == "correct")
        threshold = quantile(correct, settings.quantile) if settings.threshold == "auto" else settings.threshold
        pairs, outcomes = build_pairs(solutions(), threshold, settings, run.recipe.train.max_length)
        draft.write("pairs", pairs)
        generated = sum((Counter(each.stats) for each in run.shards(f"round-{round_}/generate")), Counter[str]())
        labels = Counter(label for _, label in labelled)
        draft.stats = {
            "pairs": {"wrong": outcomes["wrong"], "unsure": outcomes["unsure"]},
            "outcomes": dict(outcomes),
            "labels": dict(labels),
            "unknown_rate": labels["unknown"] / max(len(labelled), 1),
            "threshold": threshold,
            "step_auc": step_auc(labelled),
            "sampled_accuracy": generated["right"] / generated["solutions"],
            "steps_per_solution": generated["steps"] / generated["solutions"],
            "generated_tokens": generated["generated_tokens"],
            "stop": None if pairs else _why_none(round_, outcomes),
        }
    say(
        f"{job.path}: {outcomes['wrong']} wrong and {outcomes['unsure']} unsure pairs; "
        f"{draft.stats['unknown_rate']:.0%} of steps unknown; {draft.stats['steps_per_solution']:.1f} steps a solution"
        + f"; {outcomes['too_long']} pairs too long"
        * bool(outcomes["too_long"])
    )
