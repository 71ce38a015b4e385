"""`caspo run` and `caspo stage`."""

from typing import Annotated

import typer

import caspo
from caspo.cli.options import Overrides, RecipeArgument
from caspo.cli.output import only_results_on_stdout, print_results
from caspo.core.errors import CaspoError

STAGE_HELP = "prepare, sft, generate, critique, pair, train, validate, calibrate, evaluate, register, report or fail."
OUT_HELP = "A folder or s3:// prefix for everything that the run makes."


def run(
    recipe: RecipeArgument = "demo",
    out: Annotated[str | None, typer.Option(help=f"{OUT_HELP} By default runs/NAME.")] = None,
    overrides: Overrides = None,
) -> None:
    """Train and evaluate a model by the whole method. Running it again resumes."""
    with only_results_on_stdout():
        finished = caspo.run(recipe, out, overrides)

    from caspo.runs.summary import all_results

    summary = finished.summary
    print_results(all_results(summary))
    if summary["stopped"]:
        print(summary["stopped"])
    print(f"Best round: {summary['best_round']}\nModel:  {finished.model}\nReport: {finished.location}/report.html")


def _whole(option: str, value: float | None) -> int | None:
    """Kubeflow can pass an integer as 2.0."""
    if value is not None and not value.is_integer():
        raise CaspoError(f"{option} {value}: give a whole number.")
    return None if value is None else int(value)


def stage(
    name: Annotated[str, typer.Argument(help=STAGE_HELP)],
    out: Annotated[str, typer.Option(help=OUT_HELP)],
    recipe: RecipeArgument = "demo",
    overrides: Overrides = None,
    round_: Annotated[float | None, typer.Option("--round", metavar="N", help="For generate to validate.")] = None,
    shard: Annotated[float | None, typer.Option(metavar="N", help="Only this shard, counted from 0.")] = None,
) -> None:
    """Run one stage, as a pipeline task does."""
    from caspo.api.training import run_stage

    run_stage(name, recipe, out, overrides, _whole("--round", round_), _whole("--shard", shard))
