"""Reads the problems, drops repeats and test overlaps, and sets validation problems aside."""

import hashlib
from collections import Counter
from pathlib import Path

from caspo.errors import CaspoError
from caspo.progress import say
from caspo.recipe.schema import Recipe
from caspo.records import Problem
from caspo.stages.run import RECIPE_FILE, Run
from caspo.store.backend import open_backend
from caspo.store.manifest import file_hash

HELD_OUT = "held-out"


def _identity(source: str) -> str:
    """A file is known by its contents, and anything else by its name."""
    for location in (source, source.partition("=")[2]):
        folder, _, name = location.rpartition("/")
        if location.startswith("s3://") and (data := open_backend(folder).read(name)):
            return hashlib.sha256(data).hexdigest()
        if Path(location).expanduser().is_file():
            return file_hash(Path(location).expanduser())
    return source


def check_worked_solutions(recipe: Recipe, train: list[Problem]) -> None:
    if any(problem.solution for problem in train):
        return
    needs = [
        ("sft.problems=0", recipe.sft.problems),
        ("critic.kind=rollout", recipe.critic_kind == "reference"),
    ]
    if remedies := [f"--set {remedy}" for remedy, needed in needs if needed]:
        raise CaspoError(
            f"{recipe.data.train} has no worked solutions, which this recipe needs. "
            f"Add a solution column, or run with {' '.join(remedies)}."
        )


def prepare(run: Run) -> None:
    data = run.recipe.data
    sources = [data.train, *data.test, *(benchmark.source for benchmark in data.benchmarks.values())]
    settings = run.settings("seed", "data")
    settings["data contents"] = [_identity(source) for source in sources]
    for key in (
        "per_round",
        "train",
        "benchmarks_dir",
    ):  # these may change, or a file move, without changing the result
        del settings["data"][key]
    job = run.store.job("prepare", settings)
    if not job.done():
        from caspo.data.sources import load_problems, load_test_sets
        from caspo.data.splits import at_most, split_problems

        tests = load_test_sets(data.test, data)
        everything_tested = (problem for problems in tests.values() for problem in problems)
        splits = split_problems(load_problems(data.train, data), everything_tested, data, run.recipe.seed)
        check_worked_solutions(run.recipe, splits.train)
        tests = {
            name: at_most(problems, data.test_limit)
            for name, problems in (tests or {HELD_OUT: splits.held_out}).items()
        }
        with job.drafting() as draft:
            draft.write("train", splits.train)
            draft.write("validation", splits.validation)
            draft.write("dropped", splits.dropped)
            for name, problems in tests.items():
                draft.write(f"test-{name}", problems)
            dropped = Counter(each.reason for each in splits.dropped)
            draft.stats = {
                "train": len(splits.train),
                "validation": len(splits.validation),
                "tests": {name: len(problems) for name, problems in tests.items()},
                "dropped": dict(dropped),
            }
        notes = "".join(f"; dropped {count} ({reason})" for reason, count in dropped.items())
        say(f"prepare: {len(splits.train)} training and {len(splits.validation)} validation problems{notes}")
    run.store.backend.create(RECIPE_FILE, run.recipe.model_dump_json(indent=1).encode())
