"""Fixes the round's threshold and builds its preference pairs."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

from caspo.core.progress import say
from caspo.core.records import Solution
from caspo.core.seeds import derive_seed
from caspo.critics.critic import critic_of
from caspo.evaluation.metrics import step_auc
from caspo.inference.forks import first_false_step
from caspo.method.confidence import quantile
from caspo.method.pairs import build_pairs, distinct_steps
from caspo.recipe.methods import Pairing, WholeSolutionMethod
from caspo.runs.history import ended_before
from caspo.runs.obstacles import obstacle, unknown_verdicts, without_pairs
from caspo.runs.run import Run
from caspo.store.artifacts import Draft


def _pair_steps(run: Run, round_: int, draft: Draft, outcomes: Counter[str]) -> dict[str, Any]:
    path = run.solutions_path(round_)

    def solutions() -> Iterator[Solution]:
        return run.read_shards(path, "solutions", Solution)

    settings, forking = run.recipe.pairs, run.recipe.forking
    steps = (solution.steps[index] for solution, index in distinct_steps(solutions()))
    labelled = [(step.confidence, step.label) for step in steps if step.label]
    correct = (confidence for confidence, label in labelled if label == "correct")
    if forking:  # they have marked the unsure steps already
        threshold = None
    else:
        threshold = quantile(correct, settings.quantile) if settings.threshold == "auto" else settings.threshold
    draft.write("pairs", build_pairs(solutions(), threshold, settings, run.max_length or math.inf, outcomes))
    labels = Counter(label for _, label in labelled)
    return {
        "labels": dict(labels),
        "unknown_rate": labels["unknown"] / max(len(labelled), 1),
        "threshold": threshold,
        "step_auc": step_auc(labelled),
        "critic_tokens": 0 if forking else sum(shard.stats["generated_tokens"] for shard in run.shards(path)),
    }


def _pair_solutions(run: Run, round_: int, method: WholeSolutionMethod, draft: Draft, outcomes: Counter[str]) -> None:
    path = run.solutions_path(round_)
    problems = {problem.id: problem for problem in run.problems("train")}

    def is_sound(solution: Solution) -> bool:
        return solution.correct and first_false_step(problems[solution.problem_id], solution.steps) is None

    pairing = Pairing(derive_seed(run.recipe.seed, path), run.max_length or math.inf, is_sound, outcomes)
    draft.write("pairs", method.pairs(run.read_shards(path, "solutions", Solution), pairing))


def pair(run: Run, round_: int) -> None:
    recipe, critic = run.recipe, run.recipe.critic_kind
    if recipe.online or ended_before(run, round_):
        return
    settings = run.settings("pairs" if critic else "method", "train.max_length")
    job = run.store.job(f"round-{round_}/pair", settings, run.shards(run.solutions_path(round_)))
    if job.done():
        return
    with job.drafting() as draft:
        outcomes = Counter[str]()
        own: dict[str, Any] = {}
        if isinstance(method := recipe.training_method, WholeSolutionMethod):
            _pair_solutions(run, round_, method, draft, outcomes)
        else:
            own = _pair_steps(run, round_, draft, outcomes)
        pairs = {kind: outcomes[kind] for kind in ("wrong", "unsure")}
        generated = sum((Counter(each.stats) for each in run.shards(f"round-{round_}/generate")), Counter[str]())
        cause = obstacle(generated, run.settings("generate.max_tokens"), recipe.data.rule_name)
        stop = None
        if not any(pairs.values()):
            fates = without_pairs("steps" if critic else "problems", outcomes, recipe.forking)
            stop = " ".join(
                filter(None, [f"Round {round_} gave no pairs to train on, so the run ends there.", cause, fates])
            )
        draft.stats = own | {
            "pairs": pairs,
            "outcomes": dict(outcomes),
            "sampled_accuracy": generated["right"] / generated["solutions"],
            "steps_per_solution": generated["steps"] / generated["solutions"],
            "generated_tokens": generated["generated_tokens"],
            "stop": stop,
        }
    notes = [
        f"{pairs['wrong']} wrong and {pairs['unsure']} unsure pairs" if critic else f"{pairs['wrong']} pairs",
        critic and f"{own['unknown_rate']:.0%} of steps unknown",
        f"{draft.stats['steps_per_solution']:.1f} steps a solution",
        outcomes["too_long"] and f"{outcomes['too_long']} pairs too long",
    ]
    say(f"{job.path}: {'; '.join(str(note) for note in notes if note)}")
    if stop:
        say(stop)
    elif cause and recipe.needs_right_solutions:
        say(f"Round {round_} has little to learn from. {cause}")
    if critic and (warning := unknown_verdicts(critic_of(recipe), own["unknown_rate"])):
        say(warning)
