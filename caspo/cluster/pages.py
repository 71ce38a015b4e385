"""What a finished run shows in KFP: a summary that links to MLflow, and metrics."""

import json
from typing import Any, Self
from urllib.parse import quote

from pydantic import BaseModel

from caspo.cluster.form import in_the_forms_words
from caspo.cluster.marking import KFP_TAG, NOTE_TAG, if_mlflow_works, link_back, with_link
from caspo.cluster.plan import Plan
from caspo.core.markdown import as_text, markdown_table
from caspo.registry.promotion import Decision
from caspo.report import verdict
from caspo.report.evidence import Evidence
from caspo.runs.history import best_round
from caspo.runs.summary import all_results, results_table, scores_markdown
from caspo.store.mlflow.client import OUT_TAG, VALIDATION_TAG, registry
from caspo.tracking.evaluations import send_evaluation
from caspo.tracking.sync import Link
from caspo.tracking.tracked import PARENT

_PAGE = "page.json"


class Page(BaseModel):
    markdown: str
    metrics: dict[str, float]

    def save(self, plan: Plan) -> None:
        plan.folder.write(_PAGE, self.model_dump_json().encode())

    @classmethod
    def load(cls, plan: Plan) -> Self:
        return cls.model_validate_json(plan.folder.read(_PAGE) or b"")


def _figures(model: str, result: dict[str, Any]) -> dict[str, float]:
    return {f"{model} {result['benchmark']} {result['strategy']} {name}": result[name] for name in ("accuracy", "ece")}


def metrics_of(summary: dict[str, Any]) -> dict[str, float]:
    """KFP's Compare pairs metrics by name, so no name has a round's number. An evaluated model is a `final` one."""
    metrics: dict[str, float] = {}
    models = {"start": 0, "final": summary["best_round"]} if "rounds" in summary else {"final": None}
    for model, number in models.items():
        for each in summary.get("rounds", []):
            if each["round"] == number:
                metrics[f"{model} validation accuracy"] = each["validation"]["accuracy"]
        for result in summary["results"]:
            if result["round"] == number:
                metrics |= _figures(model, result)
    return metrics | ({"best round": summary["best_round"]} if "rounds" in summary else {})


def _run_link(mlflow_url: str, experiment: str, run_id: str) -> str:
    return f"[The run in MLflow]({mlflow_url}/#/experiments/{experiment}/runs/{run_id})"


def _version_link(mlflow_url: str, name: str, version: str) -> str:
    return f"[version {version} of {as_text(name)}]({mlflow_url}/#/models/{quote(name, safe='')}/versions/{version})"


def _registered(plan: Plan) -> str:
    """Links the version back to the KFP run, too."""
    run = plan.run
    if not (name := run.recipe.tracking.register_as):
        return "Nothing was registered, as tracking.register_as is null."
    best = best_round(run)
    if not run.model_artifact(best.number):
        return "Nothing was registered, as no round did better than the starting model."
    with registry() as client:
        same = f"name = '{name}' and tags.`{VALIDATION_TAG}` = '{best.validation.manifest.digest}'"
        for version in client.search_model_versions(same):
            if version.tags[OUT_TAG] == run.uri:
                client.set_model_version_tag(name, version.version, KFP_TAG, plan.run_id)
                client.update_model_version(name, version.version, with_link(version.description, plan))
                return f"Round {best.number} is registered as {_version_link(plan.mlflow_url, name, version.version)}."
    return f"The version of {as_text(name)} that was registered has been deleted."


def _joined(*parts: str) -> str:
    return "\n\n".join(filter(None, parts)) + "\n"


def _files(plan: Plan) -> str:
    return f"Its files are in {as_text(plan.out)}."


def of_training(plan: Plan) -> Page:
    run, tracked = plan.run, ""
    summary = json.loads(run.store.backend.read("summary.json") or b"")
    evidence = Evidence(run.recipe.name, run, summary)
    found = verdict.judge(evidence)
    if run.recipe.tracking.enabled:
        with if_mlflow_works():
            link_back(link := Link(run), plan)
            tracked = _run_link(plan.mlflow_url, link.experiment, link.state.runs[PARENT])
    markdown = _joined(
        f"# {found.headline}",
        found.detail,
        _registered(plan),
        "\n".join(f"- {as_text(caution)}" for caution in verdict.cautions(evidence)),
        tracked,
        markdown_table(*results_table(all_results(summary))),
        _files(plan),
    )
    return Page(markdown=markdown, metrics=metrics_of(summary))


def of_evaluation(plan: Plan, summary: dict[str, Any]) -> Page:
    tracked = ""
    if plan.run.recipe.tracking.enabled:
        with if_mlflow_works():
            sent = send_evaluation(plan.run, summary, {KFP_TAG: plan.run_id, NOTE_TAG: with_link("", plan)})
            tracked = _run_link(plan.mlflow_url, sent.experiment_id, sent.run_id)
    markdown = _joined(scores_markdown(summary).rstrip(), tracked, _files(plan))
    return Page(markdown=markdown, metrics=metrics_of(summary))


def of_promotion(decision: Decision, mlflow_url: str) -> str:
    parts = [f"# {decision.outcome.capitalize()}", as_text(in_the_forms_words(decision.reason))]
    if both := decision.comparison:
        change = f"{verdict.points(both.difference)} ({' to '.join(map(verdict.points, both.interval))})"
        row = [f"{both.n:,}", f"{both.candidate_accuracy:.1%}", f"{both.champion_accuracy:.1%}", change]
        parts.append(markdown_table(["Validation problems", "Candidate", "Champion", "Points (95% interval)"], [row]))
    roles = {"champion": decision.champion, "former champion": decision.former_champion}
    if decision.candidate != decision.champion:
        roles["candidate"] = decision.candidate
    for role, version in roles.items():
        if version:
            parts.append(f"The {role} is {_version_link(mlflow_url, decision.name, version)}.")
    return _joined(*parts)
