"""An estimate, not a measurement: the hours that a whole run of the 7B recipes would take on 4 and on 32 A800s.

The arithmetic is `caspo doctor`'s, and the counts are the recipes'. A solution is as long as ProcessBench's solutions
to MATH problems. `ours` and `peer` are the hours of the default method and of the paper's, on the recipe's own GPUs.
"""

import json
import random
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

from support.harness import DATA, MODEL, parser_of
from support.solutions import long_solutions, tokens_of

from caspo.data.sources import load_test_sets
from caspo.doctor.checks import PLANNED_GPU_BYTES
from caspo.doctor.estimate import Estimate, Workload
from caspo.doctor.speed import A800
from caspo.models.codec import Codec
from caspo.models.folders import model_folder
from caspo.recipe.load import load_recipe
from caspo.recipe.schema import Recipe
from caspo.training.layout import choose_layout
from caspo.training.memory import Demand, Shape

RECIPES = {"default": "qwen2.5-math-7b-recommended", "paper": "qwen2.5-math-7b"}
QWEN_7B = Shape(
    layers=28, hidden=3584, inner=18944, query_width=3584, key_width=512, vocabulary=152064, tied=False, all_inner=18944
)
MATH_PROBLEMS = 12_500
NODES, GPUS_OF_A_NODE = 4, 8


def levels_3_to_5(data: Path) -> int:
    """The size of `math-levels-3-5`, if MATH has the levels in the proportions of MATH500, which it leaves out."""
    levels = [json.loads(line)["level"] for line in (data / "benchmarks/math500.jsonl").read_bytes().splitlines()]
    return round((MATH_PROBLEMS - len(levels)) * fmean(level >= 3 for level in levels))


def workload(recipe: Recipe, problems: int, prompt: float, solution: float) -> Workload:
    data = recipe.data
    train = min(problems - data.validation_size, data.train_size or problems)
    tests = {name: len(each[: data.test_limit]) for name, each in load_test_sets(data.test, data).items()}
    return Workload(QWEN_7B, train, data.validation_size, tests, prompt, solution)


def on_several_nodes() -> list[str]:
    gpus = NODES * GPUS_OF_A_NODE
    return [f"train.nodes={NODES}", f"train.ranks={gpus}", f"engine.data_parallel={gpus}"]


def hours(recipe: Recipe, load: Workload) -> dict[str, Any]:
    layout = choose_layout(Demand(QWEN_7B, recipe.train, None, recipe.train.max_length), PLANNED_GPU_BYTES)
    costs = Estimate(recipe, replace(load, recomputed=layout.recompute), A800).costs()
    found = {each.work: each.seconds / 3600 for each in costs}
    return {stage: round(each, 2) for stage, each in (found | {"all": sum(found.values())}).items()} | {
        "layout": str(layout)
    }


def main() -> None:
    parser = parser_of(__doc__, quick="count 100 solutions in place of all")
    parser.add_argument("--data", type=Path, default=DATA, help="has steps/processbench_math.json and benchmarks/")
    parser.add_argument("--model", default=MODEL, help="whose tokenizer counts")
    parser.add_argument("--problems", type=int, help="in the training set, if you know their number")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="for both recipes")
    options = parser.parse_args()
    rows, codec = long_solutions(options.data), Codec(model_folder(options.model, weights=False))
    rows = random.Random(0).sample(rows, 100) if options.quick else rows
    prompt, solution = (fmean(map(len, part)) for part in zip(*(tokens_of(row, codec) for row in rows), strict=True))
    problems = options.problems or levels_3_to_5(options.data)
    settings, details = [f"data.benchmarks_dir={options.data / 'benchmarks'}", *options.set], {}
    for method, name in RECIPES.items():
        recipe, spread = load_recipe(name, settings), load_recipe(name, [*settings, *on_several_nodes()])
        load = workload(recipe, problems, prompt, solution)
        counts = {"rounds": recipe.rounds, "train": load.train, "validation": load.validation, "tests": load.tests}
        details[method] = counts | {"one node": hours(recipe, load), "several nodes": hours(spread, load)}
    ours, peer = (details[method]["one node"]["all"] for method in RECIPES)
    figures = {"ours": ours, "peer": peer, "ratio": round(peer / ours, 2), "unit": "hours, estimated"}
    print(json.dumps(figures | {"prompt_tokens": round(prompt), "solution_tokens": round(solution), **details}))


if __name__ == "__main__":
    main()
