"""`caspo report`, `caspo export` and `caspo annotate`."""

import json
from typing import Annotated

import typer

import caspo
from caspo.cli.options import ModelOption, Overrides
from caspo.core.errors import CaspoError

RUN_HELP = "The folder or s3:// prefix that was a run's --out."


def report(
    runs: Annotated[list[str], typer.Argument(metavar="RUN...", help=f"{RUN_HELP} The first is the baseline.")],
    out: Annotated[str, typer.Option(metavar="FILE", help="A path or an s3:// URI.")] = "report.html",
) -> None:
    """Write one HTML page for a run, or to compare several."""
    print(caspo.write_report(runs, out))


def export(
    run: Annotated[str, typer.Argument(help=RUN_HELP)],
    out: Annotated[str | None, typer.Option(help="A folder or s3:// prefix. By default RUN/export.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace files of the same names.")] = False,
) -> None:
    """Write a run's annotated steps and its preference pairs as a dataset."""
    print(caspo.open_run(run).export(out, force))


def annotate(
    file: Annotated[str, typer.Argument(help="Rows with a problem, and `steps`, `response` or `solution`.")],
    model: ModelOption,
    critic: Annotated[
        str | None, typer.Option(help="Label the steps: judge, rollout, reference, prm or FILE.py:NAME.")
    ] = None,
    problems: Annotated[
        str | None, typer.Option(metavar="SOURCE", help="A file or benchmark with the answers, joined by question.")
    ] = None,
    column: Annotated[str | None, typer.Option(help="The column to annotate, if it has another name.")] = None,
    samples: Annotated[
        int, typer.Option(min=0, help="Also solve each problem this many times, to find doubtful gold answers.")
    ] = 0,
    limit: Annotated[int | None, typer.Option(min=1, help="Take the first N rows.")] = None,
    findings: Annotated[str | None, typer.Option(metavar="FILE", help="Also write the findings as JSON.")] = None,
    overrides: Overrides = None,
) -> None:
    """Print each solution's steps with the model's confidence in them, as JSON Lines."""
    from caspo.annotation.annotate import annotate_entries, sample_answers
    from caspo.annotation.entries import read_entries
    from caspo.annotation.findings import check_destination, describe, find
    from caspo.core.progress import say
    from caspo.inference.answering import recipe_for

    destination = check_destination(findings) if findings else None
    recipe = recipe_for(model, [*(overrides or []), *([f"critic.kind={critic}"] if critic else [])])
    if critic and recipe.forking:
        raise CaspoError("Forks label only a model's own greedy solutions. Use --critic rollout, judge or reference.")
    entries = read_entries(file, recipe.data, column, problems, limit, need_answer=bool(critic or samples))
    annotated = []
    for each in annotate_entries(entries, recipe, with_critic=bool(critic)):
        print(json.dumps(each.as_row()), flush=True)
        annotated.append(each)
    found = find(annotated, sample_answers(entries, recipe, samples), recipe.confidence, critic)
    say(describe(found))
    if destination:
        destination.write_text(json.dumps(found, indent=1) + "\n")
