"""Fixes the round's threshold and builds its preference pairs."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from caspo.evaluation.metrics import step_auc
from caspo.method.baselines import whole_solution_pairs
from caspo.method.confidence import quantile
from caspo.method.pairs import build_pairs, distinct_steps
from caspo.progress import say
from caspo.records import Solution
from caspo.seeds import derive_seed
from caspo.stages.run import Run
from caspo.store.artifacts import Draft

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


def _why_none(round_: int, unit: str, outcomes: Counter[str]) -> str:
    reasons = [f"{count} {_WHY_NO_PAIR[name]}" for name, count in outcomes.most_common() if count]
    detail = f"Of its {unit}, {'; '.join(reasons)}" if reasons else "No prompt fits in the model's context"
    return f"Round {round_} gave no pairs to train on, so the run ends there. {detail}."


def _pair_steps(run: Run, path: str, draft: Draft, outcomes: Counter[str]) -> dict[str, Any]:
    def solutions() -> Iterator[Solution]:
        return run.read_shards(path, "solutions", Solution)

    settings = run.recipe.pairs
    steps = (solution.steps[index] for solution, index in distinct_steps(solutions()))
    labelled = [(step.confidence, step.label) for step in steps if step.label]
    correct = (confidence for confidence, label in labelled if label == "correct")
    threshold = quantile(correct, settings.quantile) if settings.threshold == "auto" else settings.threshold
    draft.write("pairs", build_pairs(solutions(), threshold, settings, run.recipe.train.max_length, outcomes))
    labels = Counter(label for _, label in labelled)
    return {
        "labels": dict(labels),
        "unknown_rate": labels["unknown"] / max(len(labelled), 1),
        "threshold": threshold,
        "step_auc": step_auc(labelled),
        "critic_tokens": sum(shard.stats["generated_tokens"] for shard in run.shards(path)),
    }


def _pair_solutions(run: Run, path: str, draft: Draft, outcomes: Counter[str]) -> dict[str, Any]:
    solutions, seed = run.read_shards(path, "solutions", Solution), derive_seed(run.recipe.seed, path)
    draft.write("pairs", whole_solution_pairs(solutions, seed, run.recipe.train.max_length, outcomes))
    return {}


def pair(run: Run, round_: int) -> None:
    stepwise, generation = bool(run.recipe.critic_kind), f"round-{round_}/generate"
    path = f"round-{round_}/critique" if stepwise else generation
    settings = run.settings("pairs" if stepwise else "method", "train.max_length")
    job = run.store.job(f"round-{round_}/pair", settings, run.shards(path))
    if job.done():
        return
    with job.drafting() as draft:
        outcomes = Counter[str]()
        own = (_pair_steps if stepwise else _pair_solutions)(run, path, draft, outcomes)
        pairs = {kind: outcomes[kind] for kind in ("wrong", "unsure")}
        generated = sum((Counter(each.stats) for each in run.shards(generation)), Counter[str]())
        draft.stats = own | {
            "pairs": pairs,
            "outcomes": dict(outcomes),
            "sampled_accuracy": generated["right"] / generated["solutions"],
            "steps_per_solution": generated["steps"] / generated["solutions"],
            "generated_tokens": generated["generated_tokens"],
            "stop": None if any(pairs.values()) else _why_none(round_, "steps" if stepwise else "problems", outcomes),
        }
    notes = [
        f"{pairs['wrong']} wrong and {pairs['unsure']} unsure pairs" if stepwise else f"{pairs['wrong']} pairs",
        stepwise and f"{own['unknown_rate']:.0%} of steps unknown",
        f"{draft.stats['steps_per_solution']:.1f} steps a solution",
        outcomes["too_long"] and f"{outcomes['too_long']} pairs too long",
    ]
    say(f"{job.path}: {'; '.join(str(note) for note in notes if note)}")
