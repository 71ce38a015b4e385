"""Finds in seconds what would otherwise leave a run pending for ever, or end it after hours."""

import os
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

from kubernetes import client, config
from urllib3.exceptions import HTTPError

from caspo.cluster.scheduling import check_nodes, check_quota, demands
from caspo.cluster.site import Site
from caspo.core.errors import CaspoError
from caspo.core.progress import say
from caspo.doctor.checks import Check
from caspo.recipe.schema import Recipe
from caspo.store.backend import open_backend

SITE_LABELS = "app.kubernetes.io/name=caspo,app.kubernetes.io/component=site"
NAMESPACE_FILE = Path("/var/run/secrets/kubernetes.io/serviceaccount/namespace")
_QUICKLY = {"_request_timeout": (5, 15)}


def _connect() -> Any:
    settings = client.Configuration()
    try:
        if os.environ.get("KUBERNETES_SERVICE_HOST") and not os.environ.get("KUBECONFIG"):
            config.load_incluster_config(client_configuration=settings)
        else:
            config.load_kube_config(os.environ.get("KUBECONFIG"), client_configuration=settings)
    except config.ConfigException as error:
        raise CaspoError(f"Kubernetes is not set up here ({error}). Set KUBECONFIG.") from error
    settings.retries = 1
    return client.CoreV1Api(client.ApiClient(settings))


def _asking(name: str, namespace: str, ask: Callable[[], list[Check]]) -> list[Check]:
    """What this account may not read is reported as unchecked: the run itself does not need the permission."""
    try:
        return ask()
    except client.ApiException as error:
        if error.status == 403:
            return [Check(name, True, "NOT CHECKED: this account may not read that")]
        if error.status == 404:
            return [Check(name, False, f"There is none in the namespace {namespace}. Create it, or change the values.")]
        return [Check(name, False, f"Kubernetes answered {error.status} {error.reason}. Check your credentials.")]


def _secret(api: Any, namespace: str, name: str, keys: set[str]) -> list[Check]:
    def ask() -> list[Check]:
        present = api.read_namespaced_secret(name, namespace, **_QUICKLY).data or {}
        missing = ", ".join(sorted(keys - present.keys()))
        return [Check(f"secret {name}", not missing, f"It lacks {missing}. Add that." if missing else "has its keys")]

    return _asking(f"secret {name}", namespace, ask)


def _installation(api: Any, recipe: Recipe, site: Site, namespace: str) -> list[Check]:
    wanted = demands(recipe, site)

    def nodes() -> list[Check]:
        found = api.list_node(**_QUICKLY).items
        return [check_nodes(demand, found) for demand in wanted]

    def quotas() -> list[Check]:
        found = api.list_namespaced_resource_quota(namespace, **_QUICKLY).items
        # A scoped quota binds only some pods, such as those of one priority class.
        return [check_quota(quota, wanted) for quota in found if not (quota.spec.scopes or quota.spec.scope_selector)]

    def cache() -> list[Check]:
        claim = api.read_namespaced_persistent_volume_claim(site.model_cache, namespace, **_QUICKLY)
        return [Check(f"volume claim {site.model_cache}", claim.status.phase != "Lost", f"is {claim.status.phase}")]

    checks = _asking("nodes", namespace, nodes) + _asking("quotas", namespace, quotas)
    for name in dict.fromkeys([*(each.secret for each in site.secrets), *site.pull_secrets]):
        checks += _secret(api, namespace, name, {each.key for each in site.secrets if each.secret == name})
    return checks + (_asking(f"volume claim {site.model_cache}", namespace, cache) if site.model_cache else [])


def _installed_site(api: Any, namespace: str) -> Site:
    try:
        found = api.list_namespaced_config_map(namespace, label_selector=SITE_LABELS, **_QUICKLY).items
    except client.ApiException as error:
        raise CaspoError(
            f"Listing ConfigMaps in {namespace} gave {error.status} {error.reason}. Check your access."
        ) from None
    if len(found) != 1:
        raise CaspoError(f"The namespace {namespace} has {len(found)} installations of the chart. It should have one.")
    return Site.parse(found[0].data["site.yaml"], f"The ConfigMap {found[0].metadata.name}")


def cluster_checks(recipe: Recipe, namespace: str, site: Site | None = None) -> list[Check]:
    """Nodes, quotas, secrets and volumes, for `site` or for the chart that is installed in the namespace."""
    try:
        api = _connect()
        return _installation(api, recipe, site or _installed_site(api, namespace), namespace)
    except CaspoError as error:
        return [Check("Kubernetes", False, str(error))]
    except HTTPError as error:
        return [Check("Kubernetes", False, f"Its API server did not answer ({error}). Check KUBECONFIG.")]


def _bucket(location: str) -> str:
    backend, folder = open_backend(location), f".preflight-{uuid.uuid4().hex}"
    created = [backend.create(f"{folder}/probe", b"probe") for _ in range(2)]
    backend.delete(folder)
    if created != [True, False]:
        raise CaspoError(f"{location} ignores conditional puts, so two attempts could mix. Upgrade the service.")
    return f"{location} can be written, listed and cleared"


def _mlflow() -> str:
    from caspo.store.mlflow.client import registry

    with registry() as mlflow:
        mlflow.search_experiments(max_results=1)
    return "answers"


def _attempt(name: str, action: Callable[[], str]) -> Check:
    try:
        return Check(name, True, action())
    except CaspoError as error:
        return Check(name, False, str(error))


def service_checks(recipe: Recipe, location: str) -> list[Check]:
    """S3 and MLflow, as this process reaches them."""
    checks = [_attempt("bucket", lambda: _bucket(location))]
    return checks + ([_attempt("MLflow", _mlflow)] if recipe.tracking.enabled or recipe.tracking.register_as else [])


def require(checks: list[Check]) -> None:
    for check in checks:
        say(f"{'ok    ' if check.ok else 'FAILED'} {check.name}: {check.detail}")
    if failed := [check for check in checks if not check.ok]:
        raise CaspoError(f"The preflight failed. {failed[0].name}: {failed[0].detail}")


def check_installation(site: Site, recipe: Recipe, location: str) -> None:
    """From inside a pod. Stops at the cluster's faults: a missing secret also fails the services, less tellingly."""
    require(cluster_checks(recipe, NAMESPACE_FILE.read_text(), site))
    require(service_checks(recipe, location))
