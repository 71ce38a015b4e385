"""`caspo problems` and `caspo fetch`."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from caspo.recipe.data import DataSettings

Sets = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="A data setting, such as data.columns.question=task.text."),
]


def problems(
    source: Annotated[str, typer.Argument(metavar="FILE-or-BENCHMARK", help="Also an s3:// URI or a hub id.")],
    benchmark: Annotated[str | None, typer.Option(metavar="NAME", help="Read the file as this benchmark.")] = None,
    sets: Sets = None,
) -> None:
    """Print problems as they are read, as JSON Lines."""
    from caspo.data.sources import load_problems, read_as

    data = _settings(sets)
    for problem in read_as(benchmark, source, data) if benchmark else load_problems(source, data):
        print(json.dumps({field: getattr(problem, field) for field in ("id", "question", "answer", "solution")}))


def fetch(
    destination: Annotated[str, typer.Argument(metavar="FOLDER", help="A folder or an s3:// prefix.")],
    names: Annotated[list[str] | None, typer.Argument(help="Benchmarks or suites. By default every benchmark.")] = None,
    sets: Sets = None,
) -> None:
    """Save benchmarks from the hub, for clusters with no internet."""
    from caspo.data.catalogue import BENCHMARKS
    from caspo.data.sources import fetch_benchmarks

    data = _settings(sets)
    for name, count in fetch_benchmarks(names or [*BENCHMARKS, *data.benchmarks], destination, data).items():
        print(f"{name}: {count:,} problems")


def _settings(sets: list[str] | None) -> "DataSettings":
    import yaml

    from caspo.recipe.data import DataSettings

    tree: dict = {}
    for item in sets or []:
        key, _, value = item.partition("=")
        *groups, last = key.removeprefix("data.").split(".")
        group = tree
        for name in groups:
            group = group.setdefault(name, {})
        group[last] = yaml.safe_load(value)
    return DataSettings(**tree)
