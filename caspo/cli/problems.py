"""`caspo problems` and `caspo fetch`."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from caspo.cli.options import Overrides

if TYPE_CHECKING:
    from caspo.recipe.data import DataSettings

RecipeOption = Annotated[str | None, typer.Option(help="A recipe whose data settings and benchmarks apply.")]


def problems(
    source: Annotated[str, typer.Argument(metavar="FILE-or-BENCHMARK", help="Also an s3:// URI or a hub id.")],
    benchmark: Annotated[str | None, typer.Option(metavar="NAME", help="Read the file as this benchmark.")] = None,
    recipe: RecipeOption = None,
    overrides: Overrides = None,
) -> None:
    """Print problems as they are read, as JSON Lines."""
    from caspo.data.sources import load_problems, read_as

    data = _settings(recipe, overrides)
    for problem in read_as(benchmark, source, data) if benchmark else load_problems(source, data):
        answer = problem.answers if problem.other_answers else problem.answer
        row = {"id": problem.id, "question": problem.question, "answer": answer, "solution": problem.solution}
        print(json.dumps(row | {"messages": problem.messages} if problem.earlier_turns else row))


def fetch(
    destination: Annotated[str, typer.Argument(metavar="FOLDER", help="A folder or an s3:// prefix.")],
    names: Annotated[list[str] | None, typer.Argument(help="Benchmarks or suites. By default every benchmark.")] = None,
    recipe: RecipeOption = None,
    overrides: Overrides = None,
) -> None:
    """Save benchmarks from the hub, for clusters with no internet."""
    from caspo.data.sources import fetch_benchmarks

    data = _settings(recipe, overrides)
    for name, count in fetch_benchmarks(names or [], destination, data):
        print(f"{name}: {count:,} problems")


def _settings(recipe: str | None, overrides: list[str] | None) -> "DataSettings":
    from caspo.recipe.load import build_recipe, load_recipe

    if recipe:
        return load_recipe(recipe, overrides or []).data
    return build_recipe({"model": "unused"}, overrides or [], "--set").data
