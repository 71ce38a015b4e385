"""`python -m caspo.cluster`: the entry of the pipelines' tasks, of their Jobs' pods, and of `helm test`.

Each command imports what it needs, since only the core image has a client for Kubernetes.
"""

import gc
import json
import signal
import sys
import traceback
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from caspo.cluster.environment import put_ours_in_place
from caspo.cluster.form import PromotionForm, RunForm, TrainingForm, in_the_forms_words
from caspo.cluster.site import Site
from caspo.core.errors import CaspoError

if TYPE_CHECKING:
    from caspo.cluster.kube import Kube

NAMESPACE_FILE = Path("/var/run/secrets/kubernetes.io/serviceaccount/namespace")
app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


def _kube() -> "Kube":
    from caspo.cluster.kube import Kube

    return Kube(NAMESPACE_FILE.read_text())


def _begin_task() -> Site:
    put_ours_in_place()
    return Site.from_environment()


def _end_on_sigterm() -> None:
    """A container's first process ignores the signals that it has no handler for."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))


def _parameters(executor_input: str) -> dict[str, Any]:
    """KFP's launcher describes a task in JSON (ExecutorInput) and reads its results back (ExecutorOutput)."""
    return dict(json.loads(executor_input)["inputs"]["parameterValues"])


def _answer(executor_input: str, outputs: dict[str, Any]) -> None:
    path = Path(json.loads(executor_input)["outputs"]["outputFile"])
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(outputs))


@app.command()
def preflight(pipeline: str, executor_input: str) -> None:
    site, given = _begin_task(), _parameters(executor_input)

    from caspo.cluster.preflight import preflight

    run_id = given.pop("run_id")
    preflight(_kube(), site, run_id, (TrainingForm if pipeline == "caspo-train" else RunForm).model_validate(given))


@app.command()
def task(name: str, run_id: str) -> None:
    site = _begin_task()

    from caspo.cluster.tasks import run_task

    run_task(_kube(), site, run_id, name)


@app.command()
def report(run_id: str, executor_input: str, markdown: Path, html: Path) -> None:
    site = _begin_task()

    from caspo.cluster.pages import Page
    from caspo.cluster.tasks import run_task

    plan = run_task(_kube(), site, run_id, "report")
    page = Page.load(plan)
    markdown.write_text(page.markdown)
    html.write_bytes(plan.run.store.backend.read("report.html") or b"")
    _answer(executor_input, {"artifacts": {"metrics": {"artifacts": [{"metadata": page.metrics}]}}})


@app.command()
def decide(executor_input: str, markdown: Path) -> None:
    """It succeeds on a refusal too, since KFP keeps no summary of a task that fails."""
    site, form = _begin_task(), PromotionForm.model_validate(_parameters(executor_input))

    from caspo.cluster.pages import of_promotion
    from caspo.registry import promotion

    if form.rollback:
        decision = promotion.roll_back(form.name, str(form.from_version) if form.from_version else None)
    else:
        decision = promotion.promote(form.name, form.margin)
    markdown.write_text(of_promotion(decision, site.mlflow_url))
    print(words := in_the_forms_words(promotion.in_words(form.name, decision)))
    _answer(executor_input, {"parameterValues": {"refusal": words if decision.outcome == "refused" else ""}})


@app.command()
def outcome(executor_input: str) -> None:
    if refusal := _parameters(executor_input)["refusal"]:
        raise CaspoError(refusal)


@app.command()
def work(notes: str, step: str) -> None:
    _end_on_sigterm()

    from caspo.cluster.steps import Step
    from caspo.cluster.worker import work

    work(notes, Step.named(step))


@app.command()
def guard(notes: str, name: str) -> None:
    _end_on_sigterm()

    from caspo.cluster.sentinel import guard

    guard(_kube(), notes, name)


@app.command()
def check() -> None:
    """Checks that the installation can run the recipe that its form offers."""
    from caspo.cluster.checks import check_installation
    from caspo.cluster.resolving import training_recipe

    site = Site.from_environment()
    recipe = training_recipe(TrainingForm(recipe=site.recipe))
    check_installation(site, recipe, site.store, NAMESPACE_FILE.read_text())


if __name__ == "__main__":
    gc.set_threshold(100_000)  # by default, importing torch and MLflow spends seconds looking for cycles
    try:
        app()
    except Exception as error:
        if not isinstance(error, CaspoError):
            traceback.print_exc()
        print(f"caspo: {in_the_forms_words(str(error))}", file=sys.stderr)
        sys.exit(2)
