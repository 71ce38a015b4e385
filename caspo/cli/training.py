"""`caspo run` and `caspo stage`."""

import json
from typing import Annotated

import typer

from caspo.cli.options import Overrides, RecipeArgument
from caspo.cli.output import only_results_on_stdout, print_results
from caspo.core.errors import CaspoError

OUT_HELP = "A folder or s3:// prefix for everything that the run makes."


def run(
    recipe: RecipeArgument = "demo",
    out: Annotated[str | None, typer.Option(help=f"{OUT_HELP} By default runs/NAME.")] = None,
    overrides: Overrides = None,
) -> None:
    """Train and evaluate a model by the whole method. Running it again resumes."""
    from caspo.runs.start import starting_recipe

    loaded = starting_recipe(recipe, overrides or [])

    from caspo.runs.naming import default_folder
    from caspo.runs.run import Run
    from caspo.runs.summary import all_results
    from caspo.stages.sequence import run_all
    from caspo.store.artifacts import Store

    store = Store(out or default_folder(recipe, overrides or []))
    with only_results_on_stdout():
        run_all(Run(loaded, store))
    summary = json.loads(store.backend.read("summary.json") or "")
    print_results(all_results(summary))
    if summary["stopped"]:
        print(summary["stopped"])
    best = summary["best_round"]
    print(f"Best round: {best}\nModel:  {summary['rounds'][best]['model']}\nReport: {store.backend.uri('report.html')}")


def _whole(option: str, value: float | None) -> int | None:
    """Kubeflow can pass an integer as 2.0."""
    if value is not None and not value.is_integer():
        raise CaspoError(f"{option} {value}: give a whole number.")
    return None if value is None else int(value)


def stage(
    name: Annotated[
        str,
        typer.Argument(
            help="prepare, sft, generate, critique, pair, train, validate, evaluate, register, report or fail."
        ),
    ],
    out: Annotated[str, typer.Option(help=OUT_HELP)],
    recipe: RecipeArgument = "demo",
    overrides: Overrides = None,
    round_: Annotated[float | None, typer.Option("--round", metavar="N", help="For generate to validate.")] = None,
    shard: Annotated[float | None, typer.Option(metavar="N", help="Only this shard, counted from 0.")] = None,
) -> None:
    """Run one stage, as a pipeline task does."""
    from caspo.runs.ownership import claim
    from caspo.runs.run import Run
    from caspo.runs.start import starting_recipe
    from caspo.stages.sequence import run_stage
    from caspo.store.artifacts import Store

    staged = Run(starting_recipe(recipe, overrides or []), Store(out), _whole("--shard", shard))
    claim(staged)
    run_stage(staged, name, _whole("--round", round_))
