"""The calls to Kubernetes that run a Job. They wait out a restart of its API server."""

import json
import os
import time
from collections.abc import Callable
from typing import Any

from kubernetes import client, config
from urllib3.exceptions import HTTPError

from caspo.cluster.jobs import Manifest
from caspo.core.errors import CaspoError

QUICKLY = {"_request_timeout": (5, 15)}
PATIENCE_SECONDS = 900
_ABSENT, _CONFLICT = 404, 409


def connect() -> Any:
    settings = client.Configuration()
    try:
        if os.environ.get("KUBERNETES_SERVICE_HOST") and not os.environ.get("KUBECONFIG"):
            config.load_incluster_config(client_configuration=settings)
        else:
            config.load_kube_config(os.environ.get("KUBECONFIG"), client_configuration=settings)
    except config.ConfigException as error:
        raise CaspoError(f"Kubernetes is not set up here ({error}). Set KUBECONFIG.") from error
    settings.retries = 1
    return client.ApiClient(settings)


def _refusal(error: Any) -> CaspoError:
    is_json = (error.headers or {}).get("Content-Type") == "application/json"
    message = json.loads(error.body).get("message") if is_json else error.reason
    remedy = "Upgrade the chart, or set its kfp.defaultServiceAccount to the run's account."
    if "cannot" not in message:  # RBAC's word
        remedy = "Check the chart's values for the pool, and the namespace's quotas and policies."
    return CaspoError(f"Kubernetes answered {error.status}: {message.rstrip('.')}. {remedy}")


class Kube:
    """One namespace. A call gives None if its object is absent, or if another call came first."""

    def __init__(self, namespace: str) -> None:
        api = connect()
        self.namespace, self.core, self.batch = namespace, client.CoreV1Api(api), client.BatchV1Api(api)

    def _call(self, method: Callable[..., Any], **arguments: Any) -> Any:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                return method(namespace=self.namespace, **arguments, **QUICKLY)
            except client.ApiException as error:
                if error.status in (_ABSENT, _CONFLICT):
                    return None
                if 400 <= error.status < 500 and error.status not in (401, 408, 429):
                    raise _refusal(error) from error
                fault = f"{error.status} {error.reason}"
            except HTTPError as error:
                fault = str(error)
            if time.monotonic() > deadline:
                raise CaspoError(f"Kubernetes has not answered for {PATIENCE_SECONDS} s ({fault}). Retry the run.")
            time.sleep(2)

    def job(self, name: str) -> Any:
        return self._call(self.batch.read_namespaced_job, name=name)

    def jobs(self, labels: dict[str, str]) -> list[Any]:
        return list(self._call(self.batch.list_namespaced_job, label_selector=_selector(labels)).items)

    def create_job(self, job: Manifest) -> Any:
        return self._call(self.batch.create_namespaced_job, body=job)

    def create_service(self, service: Manifest) -> None:
        self._call(self.core.create_namespaced_service, body=service)

    def annotate_job(self, name: str, annotations: dict[str, str]) -> Any:
        return self._call(self.batch.patch_namespaced_job, name=name, body={"metadata": {"annotations": annotations}})

    def delete_job(self, job: Any) -> None:
        """With its pods and whatever else it owns."""
        options = {"propagationPolicy": "Background", "preconditions": {"uid": job.metadata.uid}}
        self._call(self.batch.delete_namespaced_job, name=job.metadata.name, body=options)

    def close_job(self, job: Any) -> bool:
        """Deletes it unless it has changed since it was read. It stays in view until its own pods have ended."""
        unchanged = {"resourceVersion": job.metadata.resource_version}
        options = {"propagationPolicy": "Foreground", "preconditions": unchanged}
        return self._call(self.batch.delete_namespaced_job, name=job.metadata.name, body=options) is not None

    def pods(self, labels: dict[str, str]) -> list[Any]:
        return list(self._call(self.core.list_namespaced_pod, label_selector=_selector(labels)).items)

    def delete_pod(self, pod: Any, grace_seconds: int) -> None:
        self._call(self.core.delete_namespaced_pod, name=pod.metadata.name, grace_period_seconds=grace_seconds)

    def warnings(self, about: Any) -> list[str]:
        selector = f"type=Warning,involvedObject.uid={about.metadata.uid}"
        return [each.message for each in self._call(self.core.list_namespaced_event, field_selector=selector).items]


def _selector(labels: dict[str, str]) -> str:
    return ",".join(f"{key}={value}" for key, value in labels.items())
