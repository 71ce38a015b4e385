"""Fixes the round's threshold and builds its preference pairs."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from caspo.critics.arithmetic import miscalculates
from caspo.evaluation.metrics import step_auc
from caspo.method.baselines import right_solutions, whole_solution_pairs
from caspo.method.confidence import quantile
from caspo.method.pairs import build_pairs, distinct_steps
from caspo.progress import say
from caspo.records import Solution
from caspo.seeds import derive_seed
from caspo.stages.obstacles import obstacle, unknown_verdicts, without_pairs
from caspo.stages.run import Run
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
    draft.write("pairs", build_pairs(solutions(), threshold, settings, run.recipe.train.max_length, outcomes))
    labels = Counter(label for _, label in labelled)
    return {
        "labels": dict(labels),
        "unknown_rate": labels["unknown"] / max(len(labelled), 1),
        "threshold": threshold,
        "step_auc": step_auc(labelled),
        "critic_tokens": 0 if forking else sum(shard.stats["generated_tokens"] for shard in run.shards(path)),
    }


def _pair_solutions(run: Run, round_: int, draft: Draft, outcomes: Counter[str]) -> dict[str, Any]:
    path, max_length = run.solutions_path(round_), run.recipe.train.max_length
    solutions = run.read_shards(path, "solutions", Solution)
    if run.recipe.method == "rejection-sampling":
        questions = {problem.id: problem.question for problem in run.problems("train")}

        def is_right(solution: Solution) -> bool:
            """By the same test as a fork."""
            question = questions[solution.problem_id]
            return solution.correct and not any(miscalculates(question, step.text) for step in solution.steps)

        draft.write("pairs", right_solutions(solutions, is_right, max_length, outcomes))
    else:
        draft.write("pairs", whole_solution_pairs(solutions, derive_seed(run.recipe.seed, path), max_length, outcomes))
    return {}


def pair(run: Run, round_: int) -> None:
    recipe, critic = run.recipe, run.recipe.critic_kind
    settings = run.settings("pairs" if critic else "method", "train.max_length")
    job = run.store.job(f"round-{round_}/pair", settings, run.shards(run.solutions_path(round_)))
    if job.done():
        return
    with job.drafting() as draft:
        outcomes = Counter[str]()
        own = (_pair_steps if critic else _pair_solutions)(run, round_, draft, outcomes)
        pairs = {kind: outcomes[kind] for kind in ("wrong", "unsure")}
        generated = sum((Counter(each.stats) for each in run.shards(f"round-{round_}/generate")), Counter[str]())
        cause = obstacle(generated, run.settings("generate.max_tokens"))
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
    if critic and (warning := unknown_verdicts(critic, own["unknown_rate"])):
        say(warning)
