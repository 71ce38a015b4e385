"""`caspo study`."""

import json
from typing import Annotated

import typer

import caspo
from caspo.cli.options import JsonFlag, Overrides
from caspo.cli.output import only_results_on_stdout, print_table

RECIPES_HELP = "Shipped names or files; the others are compared with the first. Quote one with settings of its own: "


def study(
    recipes: Annotated[list[str], typer.Argument(metavar="RECIPE...", help=f"{RECIPES_HELP}'demo train.beta=0.5'.")],
    seeds: Annotated[
        list[int] | None, typer.Option("--seed", min=0, metavar="N...", help="By default each recipe's own.")
    ] = None,
    out: Annotated[str, typer.Option(help="A folder or s3:// prefix for the runs and the table.")] = "runs/study",
    validation_only: Annotated[
        bool, typer.Option("--validation-only", help="Leave the test sets unseen, while you choose settings.")
    ] = False,
    overrides: Overrides = None,
    as_json: JsonFlag = False,
) -> None:
    """Run recipes over seeds and compare them. What they share is computed once, and running it again resumes."""
    from caspo.study.table import COLUMNS, cells

    with only_results_on_stdout():
        compared = caspo.run_study(recipes, seeds or [], out, overrides, validation_only)
    if as_json:
        print(json.dumps(compared, indent=1))
    else:
        print_table(COLUMNS, map(cells, compared["rows"]))
