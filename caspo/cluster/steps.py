"""The pipelines' steps that are not stages: the preflight, showing results in KFP, and closing a run."""

import json
from pathlib import Path
from typing import Any

from caspo.cluster.plan import Form, out_of, recipe_file, resolve, task_inputs
from caspo.cluster.site import Site
from caspo.core.progress import say
from caspo.recipe.load import load_recipe
from caspo.runs.run import Run
from caspo.stages.sequence import run_stage
from caspo.store.artifacts import Store
from caspo.store.backend import Backend, open_backend
from caspo.tracking.sync import sent


def _notes(site: Site, run_id: str) -> Backend:
    """KFP gives an exit task no other task's outputs, so they meet under the id of the KFP run."""
    return open_backend(f"{site.store}/kubeflow/{run_id}")


def preflight(site: Site, run_id: str, form: Form, evaluate_only: bool) -> dict[str, Any]:
    """Checks the run and stores its complete recipe. Returns what the later tasks need."""
    from caspo.cluster.preflight import check_installation, require
    from caspo.doctor.checks import recipe_checks

    recipe = resolve(form, evaluate_only)
    out = out_of(form, recipe, site)
    check_installation(site, recipe, out)
    require(recipe_checks(recipe))
    notes = _notes(site, run_id)
    notes.write("recipe.yaml", recipe_file(recipe))
    notes.write("out", out.encode())
    say(f"The run is in {out}")
    return task_inputs(recipe, notes.uri("recipe.yaml"), out)


def metrics_of(summary: dict[str, Any]) -> dict[str, float]:
    metrics = {"best round": summary["best_round"]}
    for each in summary["rounds"]:
        metrics[f"validation accuracy, round {each['round']}"] = each["validation"]["accuracy"]
    for result in summary["results"]:
        for figure in ("accuracy", "ece"):
            metrics[f"{result['benchmark']} {result['strategy']} {figure}, round {result['round']}"] = result[figure]
    return metrics


def _run(notes: Backend) -> Run:
    return Run(load_recipe(notes.uri("recipe.yaml")), Store((notes.read("out") or b"").decode()))


def report(site: Site, run_id: str, markdown: Path, html: Path) -> dict[str, float]:
    """Runs the report stage and copies its pages to where KFP collects them. Returns the headline figures."""
    notes = _notes(site, run_id)
    run = _run(notes)
    run_stage(run, "report")
    markdown.write_bytes(run.store.backend.read("summary.md") or b"")
    html.write_bytes(run.store.backend.read("report.html") or b"")
    notes.write("finished", b"")
    return metrics_of(json.loads(run.store.backend.read("summary.json") or b""))


def close(site: Site, run_id: str) -> None:
    """Marks the MLflow run failed unless the report was reached.

    KFP's own final status would not do: it stays RUNNING when a pod is killed outright, as for lack of memory.
    """
    notes = _notes(site, run_id)
    if notes.read("finished") is not None:
        return
    run = _run(notes)
    # Failing to repeat a run that had finished takes nothing from its results.
    if sent(run).status != "FINISHED":
        run_stage(run, "fail")
    say(f"The run did not finish. To resume it, submit the same parameters again, or give out={run.uri}")
