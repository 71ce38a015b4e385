"""`python -m caspo.cluster`: the entry of the pipelines' own steps, and of `helm test`."""

import json
import sys
from pathlib import Path
from typing import Any

import typer
from pydantic import TypeAdapter

from caspo.cluster import steps
from caspo.cluster.plan import Form, resolve
from caspo.cluster.site import Site
from caspo.core.errors import CaspoError

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


def _answer(task: dict[str, Any], outputs: dict[str, Any]) -> None:
    """KFP's launcher describes a task in JSON (ExecutorInput) and reads its results back (ExecutorOutput)."""
    path = Path(task["outputs"]["outputFile"])
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(outputs))


@app.command()
def preflight(executor_input: str) -> None:
    task = json.loads(executor_input)
    given = task["inputs"]["parameterValues"]
    form = TypeAdapter(Form).validate_python(given)
    plan = steps.preflight(Site.from_environment(), given["run_id"], form, given["evaluate_only"])
    _answer(task, {"parameterValues": plan})


@app.command()
def report(executor_input: str, markdown: Path, html: Path) -> None:
    task = json.loads(executor_input)
    metrics = steps.report(Site.from_environment(), task["inputs"]["parameterValues"]["run_id"], markdown, html)
    _answer(task, {"artifacts": {"metrics": {"artifacts": [{"metadata": metrics}]}}})


@app.command()
def close(run_id: str) -> None:
    steps.close(Site.from_environment(), run_id)


@app.command()
def promote(name: str, margin: float, rollback: bool) -> None:
    """A pipeline cannot leave a flag out, so `rollback` comes as true or false."""
    from caspo.registry import promotion

    decision = promotion.roll_back(name, None) if rollback else promotion.promote(name, margin)
    print(promotion.in_words(name, decision))
    if decision.outcome == "refused":
        raise typer.Exit(1)


@app.command()
def check() -> None:
    """Checks that the installation can run the recipe that its form offers."""
    from caspo.cluster.preflight import check_installation

    site = Site.from_environment()
    check_installation(site, resolve(Form(site.recipe)), site.store)


if __name__ == "__main__":
    try:
        app()
    except CaspoError as error:
        print(f"caspo: {error}", file=sys.stderr)
        sys.exit(2)
