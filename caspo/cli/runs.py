"""`caspo runs` and `caspo clean`."""

import json
import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import caspo
from caspo.cli.options import JsonFlag
from caspo.cli.output import print_table
from caspo.core.errors import CaspoError

if TYPE_CHECKING:
    from caspo.runs.status import RunStatus

Places = Annotated[
    list[str] | None, typer.Argument(metavar="[PLACE]...", help="Folders or s3:// prefixes. By default runs.")
]


def _short(location: str) -> str:
    with suppress(ValueError):
        return str(Path(location).relative_to(Path.cwd()))
    return location


def _size(count: int) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:,.1f} MB"


def _cells(status: "RunStatus") -> list[str]:
    progress = f"{status.rounds_done} of {status.rounds}" if status.state != "unreadable" else ""
    best = ["", ""]
    if status.best_round is not None:
        best = [str(status.best_round), f"{status.start_accuracy:.1%} to {status.best_accuracy:.1%}"]
    return [_short(status.location), status.state, progress, status.next_stage or "", *best]


def runs(places: Places = None, as_json: JsonFlag = False) -> None:
    """List runs, with their state, progress and best result."""
    found = caspo.list_runs(places or "runs")
    if as_json:
        print(json.dumps(list(map(asdict, found))))
    elif not found:
        print(f"There are no runs in {', '.join(places or ['runs'])}.")
    else:
        print_table(["Run", "State", "Rounds", "Next stage", "Best round", "Validation accuracy"], map(_cells, found))
        for status in (each for each in found if each.error):
            print(f"{_short(status.location)}: {status.error}")


def clean(
    places: Places = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Delete without asking.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would be deleted.")] = False,
) -> None:
    """Delete the weights of finished runs that no best round, registered version or other run needs."""
    plan = caspo.plan_cleanup(places or "runs")
    if plan.weights:
        rows = []
        for each in plan.weights:
            fate = f"keep: {each.kept_because}" if each.kept_because else "delete"
            rows.append([_short(each.run), str(each.round), _size(each.size), fate])
        print_table(["Run", "Round", "Weights", "Plan"], rows)
    for location, why in plan.skipped.items():
        print(f"{_short(location)} is left whole: {why}.")
    if not plan.size:
        print("There is nothing to delete.")
        return
    print(f"This frees {_size(plan.size)}. A run cannot go on for more rounds from weights that are deleted.")
    if dry_run:
        return
    if not yes:
        print("Delete them? [y/N] ", end="", file=sys.stderr, flush=True)
        if not (reply := sys.stdin.readline()):
            raise CaspoError("Nothing was deleted, as there was no reply. In a script, add --yes.")
        if reply.strip().lower() not in ("y", "yes"):
            print("Nothing was deleted.")
            return
    print(f"Freed {_size(plan.apply())}.")
