"""Tokens that CaT generates against adaptive-consistency and deepconf, at equal accuracy.

Every strategy answers the same problems with each budget from 1 to 10 paths or samples, and is charged for every token
that it asks for. CaT and a peer are compared at the highest accuracy that both reach, each with its cheapest budget
that does. The ratio is the peer's tokens over CaT's, for the thriftier peer.
"""

import asyncio
import json
import sys
import tempfile
from pathlib import Path
from statistics import fmean
from typing import Any

from support.harness import demo_model, parser_of

from caspo.core.progress import map_concurrently
from caspo.core.records import Attempt, Problem, text_of
from caspo.data.splits import at_most
from caspo.evaluation.metrics import paired_difference, wilson_interval
from caspo.grading.arithmetic import miscalculates
from caspo.inference.attempts import scored_attempt
from caspo.inference.policy import Solver, open_policy
from caspo.recipe.load import build_recipe
from caspo.recipe.schema import Recipe
from caspo.runs.history import best_round
from caspo.runs.run import Run
from caspo.stages.validate import answering_recipe

K = 10
PEERS = ("adaptive-consistency", "deepconf")
WAYS = {name: (name, []) for name in ("greedy", "self-consistency", *PEERS, "cat")}
WAYS["cat, unchecked"] = ("cat", ["search.miscalculation=1"])
Outcome = tuple[float, int]  # the score, and the tokens spent
Figures = dict[tuple[str, int], dict[str, Any]]  # by way and budget


def first_that_adds_up(problem: Problem, samples: Attempt) -> Outcome:
    """What CaT's check gives plain sampling: draw until a solution has no false calculation, else vote."""
    tokens = 0
    for branch, right in zip(samples.branches, samples.branches_correct, strict=True):
        tokens += sum(len(step.token_ids) for step in branch.steps)
        if branch.answer and branch.status == "finished" and not miscalculates(problem.question, text_of(branch.steps)):
            return float(right), tokens
    return samples.score, tokens


async def measure(model: str, recipe: Recipe, problems: list[Problem]) -> Figures:
    base = recipe.model_dump(mode="json")
    variants = {
        (name, k): (strategy, build_recipe(base, [f"search.paths={k}", f"evaluate.samples={k}", *own], recipe.name))
        for name, (strategy, own) in WAYS.items()
        for k in range(K, 0, -1)
    }

    async def work(problem: Problem) -> dict[tuple[str, int], Outcome]:
        solver, outcomes = Solver(policy, problem, recipe.evaluate.max_tokens), {}
        for (name, k), (strategy, solver.recipe) in variants.items():  # one solver, so equal requests run once
            made = await scored_attempt(solver, strategy)
            outcomes[name, k] = made.score, made.generated_tokens
            if name == "self-consistency":
                outcomes["sampling, checked", k] = first_that_adds_up(problem, made)
        return outcomes

    async with open_policy(model, recipe) as policy:
        rows = await map_concurrently(work, problems, recipe.engine.capacity, "search")
    scores = {key: [row[key][0] for row in rows] for key in rows[0]}
    return {
        key: {
            "accuracy": fmean(each),
            "interval": wilson_interval(fmean(each), len(each)),
            "change_on_greedy": paired_difference(scores["greedy", K], each),
            "tokens": fmean(row[key][1] for row in rows),
        }
        for key, each in scores.items()
    }


def at_equal_accuracy(figures: Figures, ours: str, peer: str) -> dict[str, float]:
    level = min(max(figures[way, k]["accuracy"] for k in range(1, K + 1)) for way in (ours, peer))
    own, theirs = (
        min(each["tokens"] for (name, _), each in figures.items() if name == way and each["accuracy"] >= level)
        for way in (ours, peer)
    )
    return {"ours": own, "peer": theirs, "ratio": theirs / own, "accuracy": level}


def main() -> None:
    parser = parser_of(__doc__, quick="24 problems in place of 200, and a demo model that has only warmed up")
    parser.add_argument("--run", help="a run whose best model answers; by default the demo is trained")
    parser.add_argument("--part", help="a set of that run, such as validation; by default its first test set")
    parser.add_argument("--problems", type=int)
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if not options.run:
            demo_model(Path(scratch), *["rounds=0", "data.validation_size=24"] * options.quick)
        run = Run.open(options.run or scratch)
        best = best_round(run)
        recipe = build_recipe(answering_recipe(run, best).model_dump(mode="json"), options.set, run.recipe.name)
        problems = run.problems(options.part or f"test-{run.benchmarks[0]}")
        problems = at_most(problems, options.problems or (24 if options.quick else 200))
        figures = asyncio.run(measure(run.model(best.number), recipe, problems))
    for (name, k), each in sorted(figures.items()):
        if k in (1, 2, 3, 5, K):
            print(f"{name}@{k}: {each['accuracy']:.1%}, {each['tokens']:.1f} tokens", file=sys.stderr)
    comparisons = {
        f"{ours} against {peer}": at_equal_accuracy(figures, ours, peer)
        for ours in ("cat", "cat, unchecked")
        for peer in (*PEERS, "sampling, checked")
    }
    headline = min((comparisons[f"cat against {peer}"] for peer in PEERS), key=lambda each: each["ratio"])
    details = {"comparisons": comparisons, f"at_{K}": {name: each for (name, k), each in figures.items() if k == K}}
    print(json.dumps(headline | {"unit": "tokens per problem", "problems": len(problems), "details": details}))


if __name__ == "__main__":
    main()
