"""CaT against greedy decoding and the sampling strategies: accuracy, tokens, calibration and abstention.

Every strategy answers the same problems with each budget from 1 up, and is charged for every token that it asks for.
CaT and a peer are compared at the highest accuracy that both reach, each with its cheapest budget that does. The ratio
is the peer's tokens over CaT's, for the thriftiest peer. No strategy checks calculations unless --checked is given.
"""

import asyncio
import json
import sys
import tempfile
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from bench.studies import RECIPE, task_settings
from bench.tasks import TASKS
from support.harness import parser_of

import caspo
from caspo.core.progress import map_concurrently
from caspo.core.records import Attempt, Problem, text_of
from caspo.data.sources import load_problems
from caspo.data.splits import at_most
from caspo.evaluation.metrics import auc, calibration_error, paired_difference, wilson_interval
from caspo.grading.problems import has_false_calculation
from caspo.inference.abstaining import validation_of
from caspo.inference.answering import adjusted, recipe_for
from caspo.inference.attempts import scored_attempt
from caspo.inference.policy import Policy, Solver, open_policy
from caspo.recipe.schema import Recipe
from caspo.runs.run import Run

PEERS = ("self-consistency", "adaptive-consistency", "deepconf")
CHECKED_SAMPLING = "sampling, checked"
BOUNDS = (0.05, 0.1, 0.2, 0.5)
Figures = dict[tuple[str, int], dict[str, Any]]  # by strategy and budget


class Outcome(NamedTuple):
    score: float
    tokens: int
    confidence: float


def first_that_adds_up(problem: Problem, samples: Attempt) -> Outcome:
    """What CaT's check gives plain sampling: draw until a solution has no false calculation, else vote."""
    tokens = 0
    for branch, right in zip(samples.branches, samples.branches_correct, strict=True):
        tokens += sum(len(step.token_ids) for step in branch.steps)
        if branch.answer and branch.status == "finished" and not has_false_calculation(problem, text_of(branch.steps)):
            return Outcome(float(right), tokens, branch.confidence)
    return Outcome(samples.score, tokens, samples.confidence)


def under_bounds(policy: Policy, strategy: str, outcomes: list[Outcome]) -> dict[float, dict[str, float | None]]:
    """The thresholds come from the validation problems on which the model was calibrated."""
    found = {}
    for bound in BOUNDS if (validated := validation_of(policy, strategy)) else ():
        threshold = validated.threshold(bound)
        least = 2 if threshold is None else validated.recalibration(threshold)
        errors = [1 - each.score for each in outcomes if each.confidence >= least]
        found[bound] = {"coverage": len(errors) / len(outcomes), "error": fmean(errors) if errors else None}
    return found


def figures_of(outcomes: list[Outcome], greedy: list[Outcome]) -> dict[str, Any]:
    scores, tokens, confidences = zip(*outcomes, strict=True)
    return {
        "accuracy": fmean(scores),
        "interval": wilson_interval(fmean(scores), len(scores)),
        "change_on_greedy": paired_difference([each.score for each in greedy], scores),
        "tokens": fmean(tokens),
        "ece": calibration_error(confidences, scores),
        "auc": auc(zip(confidences, map(bool, scores), strict=True)),
    }


async def measure(recipe: Recipe, problems: list[Problem], peers: list[str]) -> Figures:
    budgets = {"greedy": 1, "cat": recipe.search.paths} | dict.fromkeys(peers, recipe.evaluate.samples)
    recipes = {
        k: adjusted(recipe, [f"search.paths={k}", f"evaluate.samples={k}"]) for k in range(1, 1 + max(budgets.values()))
    }

    async def work(problem: Problem) -> dict[tuple[str, int], Outcome]:
        solver, outcomes = Solver(policy, problem, recipe.evaluate.max_tokens), {}
        for strategy, most in budgets.items():
            for k in range(most, 0, -1):
                solver.recipe = recipes[k]  # one solver, so that equal requests run once
                made = await scored_attempt(solver, strategy)
                outcomes[strategy, k] = Outcome(made.score, made.generated_tokens, made.confidence)
                if strategy == "self-consistency" and recipe.search.miscalculation < 1:
                    outcomes[CHECKED_SAMPLING, k] = first_that_adds_up(problem, made)
        return outcomes

    async with open_policy(recipe.model, recipe) as policy:
        rows = await map_concurrently(work, problems, recipe.engine.capacity, "search")
    columns = {key: [row[key] for row in rows] for key in rows[0]}
    figures = {key: figures_of(outcomes, columns["greedy", 1]) for key, outcomes in columns.items()}
    for key in budgets.items():
        figures[key]["under_bounds"] = under_bounds(policy, key[0], columns[key])
    return figures


def at_equal_accuracy(figures: Figures, peer: str) -> dict[str, float]:
    sides = [[each for (name, _), each in figures.items() if name == strategy] for strategy in ("cat", peer)]
    level = min(max(each["accuracy"] for each in side) for side in sides)
    own, theirs = (min(each["tokens"] for each in side if each["accuracy"] >= level) for side in sides)
    return {"ours": own, "peer": theirs, "ratio": theirs / own, "accuracy": level}


def trained(task: str | None, settings: list[str], quick: bool, out: Path) -> str:
    if task:
        return caspo.run(RECIPE, out, [*task_settings(task), "calibrate.problems=1000", *settings]).location
    brief = ["rounds=0", "data.validation_size=24", "data.held_out_size=24", "calibrate.problems=100"] if quick else []
    return caspo.run("demo", out, ["tracking.enabled=false", *brief, *settings]).location


def main() -> None:
    parser = parser_of(__doc__, quick="24 problems, and a demo model that has only warmed up")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--run", help="a run, whose best model answers its first test set; by default the demo is run")
    source.add_argument("--task", choices=TASKS, help="train on one of the bench's tasks, and use that run")
    source.add_argument("--model", help="any model, with --data")
    parser.add_argument("--data", help="a file or benchmark of problems")
    parser.add_argument("--problems", type=int)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--checked", action="store_true", help="CaT checks calculations, and so does its one peer")
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    if options.model and not options.data:
        parser.error("--model needs --data")
    settings = options.set if options.checked else [*options.set, "search.miscalculation=1"]
    with tempfile.TemporaryDirectory() as scratch:
        model = options.model or options.run or trained(options.task, settings, options.quick, Path(scratch))
        recipe = recipe_for(model, settings)
        if options.data:
            problems = load_problems(options.data, recipe.data)
        else:
            run = Run.open(model)
            problems = run.problems(f"test-{run.benchmarks[0]}")
        problems = at_most(problems, options.problems or (24 if options.quick else None))
        figures = asyncio.run(measure(recipe, problems, ["self-consistency"] if options.checked else options.peers))
    for (name, k), each in sorted(figures.items()):
        print(f"{name}@{k}: {each['accuracy']:.1%}, {each['tokens']:.1f} tokens", file=sys.stderr)
    peers = [CHECKED_SAMPLING] if options.checked else options.peers or ["greedy"]
    comparisons = {peer: at_equal_accuracy(figures, peer) for peer in peers}
    at_full_budget = {name: each for (name, _), each in sorted(figures.items())}
    details = {"comparisons": comparisons, "at_full_budget": at_full_budget}
    headline = min(comparisons.values(), key=lambda each: each["ratio"])
    print(json.dumps(headline | {"unit": "tokens per problem", "problems": len(problems), "details": details}))


if __name__ == "__main__":
    main()
