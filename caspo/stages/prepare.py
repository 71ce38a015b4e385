"""Reads the problems, drops repeats and test overlaps, and sets validation problems aside."""

from collections import Counter
from typing import Any

from caspo.core.errors import CaspoError
from caspo.core.progress import say
from caspo.core.records import Problem
from caspo.data.contents import check_present, folder_contents, identity, named_sources
from caspo.data.sources import load_problems, load_test_sets
from caspo.data.splits import at_most, split_problems
from caspo.grading.checker import try_checker
from caspo.models.folders import model_identity
from caspo.recipe.schema import Recipe
from caspo.runs.run import RECIPE_FILE, Run
from caspo.runs.trained_on import INHERITED, place_in_a_run, set_apart, training_problems
from caspo.store.artifacts import Job
from caspo.store.manifest import Manifest
from caspo.tracking.sync import try_sync

HELD_OUT = "held-out"
_CONTENTS, _IN_FOLDERS = "data contents", "contents of "


def check_worked_solutions(recipe: Recipe, train: list[Problem]) -> None:
    if any(problem.solution for problem in train):
        return
    needs = [
        ("sft.problems=0", recipe.sft.problems),
        ("critic.kind=forks", recipe.critic_traits.from_worked_solutions),
    ]
    if remedies := [f"--set {remedy}" for remedy, needed in needs if needed]:
        raise CaspoError(
            f"{recipe.data.train} has no worked solutions, which this recipe needs. "
            f"Add a solution column, or run with {' '.join(remedies)}."
        )


def _job(run: Run) -> Job:
    found = run.store.find("prepare")
    earlier = found.manifest if found else None
    settings = run.settings("seed", "data")
    # These may change, or a file move, with the same result.
    for key in ("per_round", "train", "benchmarks_dir", "checker_seconds"):
        settings["data"].pop(key, None)
    return run.store.job("prepare", settings | _contents(run.recipe, earlier) | _model(run.recipe, earlier))


def _contents(recipe: Recipe, earlier: Manifest | None) -> dict[str, Any]:
    data, then = recipe.data, earlier.settings if earlier else {}
    sources = named_sources(data)
    identities = [identity(source) for source in sources]
    for source, now in zip(sources, identities, strict=True):
        if earlier and now not in then.get(_CONTENTS, []):
            check_present(source, data)  # a file that is gone has not changed, and redoing the stage would not help
    # A set can be compared only if it came from a folder both times: one on the hub is known by its name alone.
    recorded = {key: mark for key, mark in then.items() if key.startswith(_IN_FOLDERS)}
    if earlier and not recorded:
        return {_CONTENTS: identities}
    in_folders = {_IN_FOLDERS + name: mark for name, mark in folder_contents(data).items()}
    if earlier:
        in_folders = {key: in_folders.get(key, mark) for key, mark in recorded.items()}
    return {_CONTENTS: identities, **in_folders}


def _model(recipe: Recipe, earlier: Manifest | None) -> dict[str, str]:
    """A model matters here only if a run trained it, and only to a result that took account of that."""
    if earlier and INHERITED not in earlier.stats:
        return {}
    matters = (earlier and "model" in earlier.settings) or place_in_a_run(recipe.model)
    return {"model": model_identity(recipe.model)} if matters else {}


def prepare(run: Run) -> None:
    data, job = run.recipe.data, _job(run)
    if not job.done():
        tests = load_test_sets(data.test, data)
        everything_tested = (problem for problems in tests.values() for problem in problems)
        splits = split_problems(load_problems(data.train, data), everything_tested, data, run.recipe.seed)
        check_worked_solutions(run.recipe, splits.train)
        tests = {
            name: at_most(problems, data.test_limit)
            for name, problems in (tests or {HELD_OUT: splits.held_out}).items()
        }
        for problems in (splits.train, *tests.values()):
            try_checker(problems, data)
        inherited = training_problems(run.recipe.model)
        tests = set_apart(tests, inherited)
        with job.drafting() as draft:
            draft.write("train", splits.train)
            draft.write("validation", splits.validation)
            draft.write("dropped", splits.dropped)
            if inherited:
                draft.write(INHERITED, inherited)
            for name, problems in tests.items():
                draft.write(f"test-{name}", problems)
            dropped = Counter(each.reason for each in splits.dropped)
            draft.stats = {
                "train": len(splits.train),
                "validation": len(splits.validation),
                "tests": {name: len(problems) for name, problems in tests.items()},
                "dropped": dict(dropped),
                INHERITED: len(inherited),
            }
        notes = "".join(f"; dropped {count} ({reason})" for reason, count in dropped.items())
        say(f"prepare: {len(splits.train)} training and {len(splits.validation)} validation problems{notes}")
    run.store.backend.create(RECIPE_FILE, run.recipe.model_dump_json(indent=1).encode())
    try_sync(run)
