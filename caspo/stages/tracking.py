"""Copies a run's figures from its artifacts to MLflow: a parent run, and a child for each round.

The artifacts are the record. Each sync sends whatever MLflow lacks, so an outage loses nothing.
"""

import json
import logging
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import TypeAdapter

from caspo.dotted import flatten
from caspo.progress import say
from caspo.stages.history import Round
from caspo.stages.run import Run
from caspo.stages.summary import round_summary
from caspo.store.manifest import digest_of

Status = Literal["RUNNING", "FINISHED", "FAILED", "KILLED"]
SHARED_FILES = ("summary.json", "report.html", "recipe.json")


def tracking_uri() -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{Path('mlflow.db').resolve()}"


def mlflow_client() -> Any:
    # By default the client retries a dead server for minutes, while the GPUs idle.
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "30")
    os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
    from mlflow import MlflowClient

    logging.getLogger("mlflow").setLevel(logging.WARNING)
    return MlflowClient(tracking_uri())


@dataclass
class Sent:
    """What one MLflow server holds of a run."""

    runs: dict[str, str] = field(default_factory=dict)  # "parent" or "round-N" -> MLflow run id
    digests: dict[str, str] = field(default_factory=dict)
    status: Status = "RUNNING"


_SENT = TypeAdapter(Sent)


def _key() -> str:
    return f"tracking/{digest_of(tracking_uri())[:12]}.json"  # the URI may hold a password


def sent(run: Run) -> Sent:
    return _SENT.validate_json(run.store.backend.read(_key()) or b"{}")


def _numbers(values: dict[str, Any], prefix: str = "", step: int = 0) -> list[tuple[str, float, int]]:
    numeric = {
        key: value for key, value in flatten(values).items() if isinstance(value, int | float) and key != "round"
    }
    return [
        (re.sub(r"[^\w./-]", "_", (prefix + key).replace("@", "_at_")), value, step) for key, value in numeric.items()
    ]


class _Sync:
    def __init__(self, run: Run, state: Sent) -> None:
        self.run, self.state, self.client = run, state, mlflow_client()
        self.experiment = self._experiment(run.recipe.tracking.experiment)

    def _experiment(self, name: str) -> str:
        found = self.client.get_experiment_by_name(name)
        return str(found.experiment_id if found else self.client.create_experiment(name))

    def save(self) -> None:
        self.run.store.backend.write(_key(), _SENT.dump_json(self.state))

    def run_id(self, name: str) -> str:
        if name not in self.state.runs:
            tags = {"caspo.out": self.run.uri} if name == "parent" else {"mlflow.parentRunId": self.run_id("parent")}
            title = self.run.recipe.name if name == "parent" else name
            self.state.runs[name] = self.client.create_run(self.experiment, tags=tags, run_name=title).info.run_id
            self.save()
        return self.state.runs[name]

    def _log(self, name: str, metrics: list[tuple[str, float, int]]) -> None:
        from mlflow.entities import Metric

        # MLflow keeps one copy of points that agree in everything, so a fixed time makes it safe to send them again.
        run_id = self.run_id(name)
        began = self.client.get_run(run_id).info.start_time
        self.client.log_batch(run_id, [Metric(key, float(value), began, step) for key, value, step in metrics])

    def parameters(self) -> None:
        """MLflow's parameters are immutable, so a setting that a later run changed becomes a tag."""
        from mlflow.entities import Param, RunTag

        parent = self.run_id("parent")
        known = self.client.get_run(parent).data.params
        flat = flatten(self.run.recipe.model_dump(mode="json"))
        values = {re.sub(r"[^\w./-]", "_", key): str(value)[:500] for key, value in flat.items()}
        fresh = [Param(key, value) for key, value in values.items() if key not in known]
        changed = [RunTag(f"now.{key}", value) for key, value in values.items() if known.get(key, value) != value]
        self.client.log_batch(parent, params=fresh, tags=changed)

    def round(self, round_: Round) -> None:
        name, summary = f"round-{round_.number}", round_summary(self.run, round_)
        log = self.run.store.require(f"{name}/train").stats["log"] if round_.number else []
        curves = [metric for step, entry in enumerate(log, 1) for metric in _numbers(entry, "train.", step)]
        self._log(name, _numbers(summary) + curves)
        self._log("parent", _numbers(round_.result, "validation.", round_.number))
        self.client.set_tag(self.run_id(name), "caspo.model", summary["model"])
        self.client.set_terminated(self.run_id(name))

    def results(self, summary: dict[str, Any]) -> None:
        metrics = [("best_round", summary["best_round"], 0)]
        for result in summary["results"]:
            metrics += _numbers(result, f"{result['benchmark']}.{result['strategy']}.", result["round"])
        self._log("parent", metrics)
        for name in SHARED_FILES:
            self.client.log_text(self.run_id("parent"), (self.run.store.backend.read(name) or b"").decode(), name)


def sync(run: Run, status: Status = "RUNNING") -> None:
    """Raises if MLflow cannot be reached."""
    state = sent(run)
    found = (run.store.find(f"round-{number}/validate") for number in range(run.recipe.rounds + 1))
    rounds = {f"round-{number}": Round(number, each) for number, each in enumerate(found) if each}
    digests = {"recipe": digest_of(run.recipe.model_dump(mode="json"))}
    digests |= {name: each.validation.manifest.digest for name, each in rounds.items()}
    summary = json.loads(run.store.backend.read("summary.json") or "null") if status == "FINISHED" else None
    digests |= {"summary": digest_of(summary)} if summary else {}
    news = [name for name, digest in digests.items() if state.digests.get(name) != digest]
    if not news and status in (state.status, "RUNNING"):
        return
    link = _Sync(run, state)
    for name in news:
        if name == "recipe":
            link.parameters()
        elif name == "summary":
            link.results(summary or {})
        else:
            link.round(rounds[name])
        state.digests[name] = digests[name]
        link.save()
    if status == "RUNNING":
        link.client.update_run(link.run_id("parent"), status)
    else:
        link.client.set_terminated(link.run_id("parent"), status)
    state.status = status
    link.save()


def try_sync(run: Run, status: Status = "RUNNING") -> None:
    if not run.recipe.tracking.enabled:
        return
    try:
        sync(run, status)
    except Exception as error:  # whatever goes wrong with tracking must not cost the run
        if getattr(error, "error_code", None) == "RESOURCE_DOES_NOT_EXIST":
            run.store.backend.write(_key(), b"{}")
        reason = re.sub(r"//[^/@\s]*@", "//", str(error).partition("\n")[0])[:300]
        say(f"MLflow was not updated ({reason}). Nothing is lost: the next stage, or running again, sends it.")
