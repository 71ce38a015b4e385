"""Results, on standard output."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, redirect_stdout
from typing import Any


def only_results_on_stdout() -> AbstractContextManager[Any]:
    """DeepSpeed and others print their notes there."""
    return redirect_stdout(sys.stderr)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for column in columns:
        table.add_column(column, overflow="fold")
    for row in rows:
        table.add_row(*row)
    console = Console(markup=False, highlight=False, emoji=False)
    console.width = console.width if console.is_terminal else 200
    console.print(table)


def print_results(results: Sequence[dict[str, Any]]) -> None:
    from caspo.runs.summary import results_table

    print_table(*results_table(results))
