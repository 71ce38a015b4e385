"""Uploads pipelines to Kubeflow Pipelines and starts runs of them."""

import hashlib
import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import kfp_server_api as api
from urllib3.exceptions import HTTPError

from caspo.core.errors import CaspoError
from caspo.core.progress import say

ENDED = ("SUCCEEDED", "FAILED", "SKIPPED", "CANCELED")
POLL_SECONDS = 15
_PATIENCE = {"_request_timeout": (10, 120)}
_REMEDIES = {
    401: "Set KF_PIPELINES_TOKEN to a token that it accepts.",
    403: "Check the namespace, and that KF_PIPELINES_TOKEN may use pipelines there.",
}


def _pages(fetch: Callable[..., Any], field: str, **query: Any) -> Iterator[Any]:
    token = ""
    while True:
        page = fetch(page_token=token, page_size=100, **query, **_PATIENCE)
        yield from getattr(page, field) or []
        if not (token := page.next_page_token):
            return


def _despite_a_race[Result](look_then_create: Callable[[], Result]) -> Result:
    """If another client created it between the look and the creation, a second look finds it."""
    try:
        return look_then_create()
    except api.ApiException as error:
        if error.status != 409:
            raise
    return look_then_create()


class Kubeflow:
    """`namespace` is a user's profile in a multi-user KFP, and None in a standalone one."""

    def __init__(self, client: Any, namespace: str | None) -> None:
        self.namespace = namespace
        self.pipelines, self.uploads = api.PipelineServiceApi(client), api.PipelineUploadServiceApi(client)
        self.experiments, self.runs = api.ExperimentServiceApi(client), api.RunServiceApi(client)

    def _find(self, fetch: Callable[..., Any], field: str, name: str) -> Any:
        named = json.dumps({"predicates": [{"operation": "EQUALS", "key": "name", "string_value": name}]})
        return next(_pages(fetch, field, filter=named, namespace=self.namespace), None)

    def _pipeline(self, name: str) -> Any:
        return self._find(self.pipelines.pipeline_service_list_pipelines, "pipelines", name)

    def _versions(self, pipeline: Any) -> Iterator[Any]:
        """Newest first, which is the one that the UI offers."""
        fetch = self.pipelines.pipeline_service_list_pipeline_versions
        return _pages(fetch, "pipeline_versions", pipeline_id=pipeline.pipeline_id, sort_by="created_at desc")

    def _add_version(self, pipeline: Any, file: Path, description: str) -> str:
        prefix = f"{pipeline.display_name}-{hashlib.sha256(file.read_bytes()).hexdigest()[:12]}"
        names = [version.display_name for version in self._versions(pipeline)]
        if names and names[0].startswith(prefix):
            return f"{names[0]} is up to date"
        # After a rollback this content is there already, but not as the newest version.
        name = next(each for number in range(1, len(names) + 2) if (each := f"{prefix}-{number}") not in names)
        self.uploads.upload_pipeline_version(
            str(file), name=name, pipelineid=pipeline.pipeline_id, description=description, **_PATIENCE
        )
        return f"{name} was uploaded"

    def upload(self, name: str, file: Path, description: str, fields: str) -> str:
        """Makes `file` the pipeline's newest version, unless it is. Says which it was.

        KFP shows the pipeline's description above the version's, so the help for the form's `fields` is the second.
        """
        new = api.V2beta1Pipeline(name=name, display_name=name, description=description, namespace=self.namespace)
        create = self.pipelines.pipeline_service_create_pipeline
        pipeline = _despite_a_race(lambda: self._pipeline(name) or create(new, **_PATIENCE))
        return _despite_a_race(lambda: self._add_version(pipeline, file, fields))

    def newest(self, name: str) -> Any:
        pipeline = self._pipeline(name)
        if not pipeline or not (version := next(self._versions(pipeline), None)):
            where = f"the namespace {self.namespace}" if self.namespace else "this KFP"
            raise CaspoError(f"There is no pipeline {name} in {where}. Install the chart, or check --namespace.")
        return version

    def _experiment(self, name: str) -> Any:
        found = self._find(self.experiments.experiment_service_list_experiments, "experiments", name)
        new = api.V2beta1Experiment(display_name=name, namespace=self.namespace)
        return found or self.experiments.experiment_service_create_experiment(new, **_PATIENCE)

    def start(self, name: str, title: str, parameters: dict[str, Any], experiment: str, account: str | None) -> str:
        """Starts the pipeline's newest version, and returns the run's id."""
        version = self.newest(name)
        run = api.V2beta1Run(
            display_name=title,
            experiment_id=_despite_a_race(lambda: self._experiment(experiment)).experiment_id,
            pipeline_version_reference=api.V2beta1PipelineVersionReference(
                pipeline_id=version.pipeline_id, pipeline_version_id=version.pipeline_version_id
            ),
            runtime_config=api.V2beta1RuntimeConfig(parameters=parameters),
            service_account=account,
        )
        return str(self.runs.run_service_create_run(run, **_PATIENCE).run_id)

    def wait(self, run_id: str) -> str:
        """The run's final state."""
        shown = None
        while (state := self.runs.run_service_get_run(run_id, **_PATIENCE).state) not in ENDED:
            if state != shown:
                say(f"Run {run_id} is {state}")
            shown = state
            time.sleep(POLL_SECONDS)
        return str(state)


def _authorise(settings: Any) -> None:
    """Before each request, since the kubelet renews a token file."""
    file = os.environ.get("KF_PIPELINES_SA_TOKEN_PATH")
    token = os.environ.get("KF_PIPELINES_TOKEN") or (Path(file).read_text() if file else "")
    if token:
        settings.api_key["authorization"] = f"Bearer {token.strip()}"


@contextmanager
def connect(endpoint: str, namespace: str | None) -> Iterator[Kubeflow]:
    """Whatever goes wrong with KFP inside the block becomes a CaspoError."""
    if not endpoint.startswith(("http://", "https://")):
        raise CaspoError(f"The KFP endpoint is {endpoint!r}. Give a URL, such as http://localhost:8888.")
    settings = api.Configuration(host=endpoint.rstrip("/"))
    settings.ssl_ca_cert = os.environ.get("SSL_CERT_FILE")
    settings.refresh_api_key_hook = _authorise
    _authorise(settings)
    try:
        yield Kubeflow(api.ApiClient(settings), namespace)
    except api.ApiException as error:
        reason = " ".join(str(error.body or error.reason).split())[:400]
        remedy = _REMEDIES.get(error.status, "Check the endpoint and, for a multi-user KFP, the namespace.")
        raise CaspoError(f"KFP at {endpoint} answered {error.status} {reason}. {remedy}") from error
    except HTTPError as error:
        raise CaspoError(f"KFP at {endpoint} did not answer ({error}). Check the endpoint.") from error
