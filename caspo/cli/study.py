"""`caspo study`."""

import json
from typing import Annotated

import typer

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
    from caspo.core.markdown import markdown_table
    from caspo.runs.ownership import check_study_files
    from caspo.store.artifacts import Store
    from caspo.store.manifest import FORMAT
    from caspo.study.plan import plan, run_study
    from caspo.study.table import COLUMNS, cells, study_rows

    store = Store(out)
    arms = plan(recipes, seeds or [], overrides or [], store)
    check_study_files(store)
    with only_results_on_stdout():
        run_study(arms, store, validation_only)
    rows = study_rows(arms, validation_only)
    text = json.dumps({"format": FORMAT, "rows": rows}, indent=1)
    check_study_files(store)  # again, since hours may have passed
    store.backend.write("study.json", text.encode())
    store.backend.write("study.md", (markdown_table(COLUMNS, map(cells, rows)) + "\n").encode())
    if as_json:
        print(text)
    else:
        print_table(COLUMNS, map(cells, rows))
