"""The stages of an evaluation by itself: `caspo evaluate`, in shards that can be resumed. Nothing is trained."""

import json
from collections.abc import Iterator
from typing import Any

from caspo.core.records import Attempt, Problem
from caspo.core.running import run_coroutine
from caspo.data.contents import identity, named_sources
from caspo.data.sources import load_problems, load_test_sets
from caspo.data.splits import at_most, split_problems
from caspo.evaluation.results import summarise
from caspo.inference.abstaining import require_bound
from caspo.inference.policy import open_policy
from caspo.inference.strategies.strategy import by_short_name
from caspo.models.folders import model_calibration, model_identity
from caspo.recipe.schema import Recipe
from caspo.report.page import render_scores
from caspo.runs.ownership import check_evaluation_files
from caspo.runs.run import Run
from caspo.runs.summary import scores_markdown
from caspo.runs.trained_on import TRAINED_ON, set_apart, training_problems
from caspo.stages.evaluate import Shard, answer_shards, testing_settings
from caspo.stages.prepare import HELD_OUT
from caspo.store.manifest import FORMAT

TESTS = "tests"


def tested_problems(recipe: Recipe) -> dict[str, list[Problem]]:
    """A recipe that names none is tested on the problems that a run of it holds out."""
    data = recipe.data
    sets = load_test_sets(data.test, data)
    if not sets:
        sets = {HELD_OUT: split_problems(load_problems(data.train, data), [], data, recipe.seed).held_out}
    return {name: at_most(problems, data.test_limit) for name, problems in sets.items()}


def prepare_tests(run: Run) -> None:
    contents = [identity(source) for source in named_sources(run.recipe.data)]
    known_by = {"data contents": contents, "model": model_identity(run.recipe.model)}
    job = run.store.job(TESTS, run.settings("seed", "data") | known_by)
    if not job.done():
        sets = set_apart(tested_problems(run.recipe), training_problems(run.recipe.model))
        with job.drafting() as draft:
            for name, problems in sets.items():
                draft.write(name, problems)
            draft.stats = {"tests": {name: len(problems) for name, problems in sets.items()}}


def _asked(run: Run) -> Iterator[tuple[str, list[Problem], dict[str, str]]]:
    """Each test set's name, problems and strategies."""
    tests, settings = run.store.require(TESTS), run.recipe.evaluate
    for name in tests.stats["tests"]:
        extra = settings.extra.get(name.removesuffix(TRAINED_ON), [])
        yield name, list(tests.read(name, Problem)), by_short_name([*settings.strategies, *extra])


def _path(benchmark: str, strategy: str) -> str:
    return f"scores/{benchmark}/{strategy}"


async def _answer(recipe: Recipe, shards: list[Shard]) -> None:
    async with open_policy(recipe.model, recipe) as policy:
        for shard in shards:
            for reference in shard.jobs:
                require_bound(policy, reference)
        await answer_shards(policy, shards)


def answer_tests(run: Run) -> None:
    calibration, work = model_calibration(run.recipe.model), []
    for benchmark, problems, strategies in _asked(run):
        for shard in run.my_shards:
            jobs = {
                reference: run.store.job(
                    f"{_path(benchmark, strategy)}/shard-{shard}",
                    testing_settings(run, strategy, reference, calibration),
                    [run.store.require(TESTS)],
                )
                for strategy, reference in strategies.items()
            }
            if undone := {reference: job for reference, job in jobs.items() if not job.done()}:
                work.append(Shard(run.shard_of(problems, shard), undone, f"{benchmark}/shard-{shard}"))
    if work:
        run_coroutine(_answer(run.recipe, work))


def report_scores(run: Run, model_name: str) -> dict[str, Any]:
    """Writes summary.json, summary.md and report.html, and returns the first."""
    results = []
    for benchmark, problems, strategies in _asked(run):
        for strategy in strategies:
            attempts = run.read_shards(_path(benchmark, strategy), "attempts", Attempt)
            results.append(summarise(None, benchmark, strategy, problems, attempts))
    summary = {"format": FORMAT, "name": model_name, "model": run.recipe.model, "results": results}
    check_evaluation_files(run.store)
    run.store.backend.write("summary.json", json.dumps(summary, indent=1).encode())
    run.store.backend.write("summary.md", scores_markdown(summary).encode())
    run.store.backend.write("report.html", render_scores(summary).encode())
    return summary
