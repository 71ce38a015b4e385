"""Finds in seconds what would otherwise leave a run pending for ever, or end it after hours."""

import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from kubernetes import client
from urllib3.exceptions import HTTPError

from caspo.cluster.kube import QUICKLY, connect
from caspo.cluster.scheduling import check_nodes, check_quota, demand_of, room_in_quota, room_on_nodes
from caspo.cluster.site import Site
from caspo.cluster.steps import Step, engines_of, needed_stages
from caspo.core.errors import CaspoError
from caspo.core.progress import say
from caspo.doctor.checks import Check
from caspo.recipe.schema import Recipe
from caspo.store.backend import open_backend

SITE_LABELS = "app.kubernetes.io/name=caspo,app.kubernetes.io/component=site"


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
        present = api.read_namespaced_secret(name, namespace, **QUICKLY).data or {}
        missing = ", ".join(sorted(keys - present.keys()))
        return [Check(f"secret {name}", not missing, f"It lacks {missing}. Add that." if missing else "has its keys")]

    return _asking(f"secret {name}", namespace, ask)


def check_devices(recipe: Recipe, site: Site) -> Check:
    steps = needed_stages(recipe)
    engines = [engine for step in steps for engine in engines_of(step, recipe) if not engine.url]
    asked = {f"an engine's device is {engine.device}": engine.device for engine in engines}
    asked |= {f"an engine's kind is {engine.kind}": "cuda" for engine in engines if engine.kind in ("sglang", "vllm")}
    if any(step.trains for step in steps):
        asked[f"train.device is {recipe.train.device}"] = recipe.train.device
    present = ("auto", "cpu", "cuda") if site.gpu_resource else ("auto", "cpu")
    for setting, device in asked.items():
        if device not in present:
            lack = "the chart's gpu.resource is empty, so pods get no GPU" if device == "cuda" else "no pod has one"
            return Check("devices", False, f"In the recipe {setting}, but {lack}. Set it to auto.")
    return Check("devices", True, "the installation has those that the recipe names")


def _quotas(api: Any, namespace: str) -> list[Any]:
    found = api.list_namespaced_resource_quota(namespace, **QUICKLY).items
    # A scoped quota binds only some pods, such as those of one priority class.
    return [quota for quota in found if not (quota.spec.scopes or quota.spec.scope_selector)]


def pods_for(steps: list[Step], recipe: Recipe, site: Site, namespace: str) -> dict[str, int]:
    """By stage. No more workers share the shards than could run at once, since each starts an engine."""
    api, nodes, quotas = client.CoreV1Api(connect()), [], []
    with suppress(client.ApiException):
        nodes = api.list_node(**QUICKLY).items
    with suppress(client.ApiException):
        quotas = _quotas(api, namespace)
    pods = {}
    for step in steps:
        demand = demand_of(step, recipe, site)
        limits = [recipe.shards, site.parallel_shards, *(room_in_quota(demand, quota) for quota in quotas)]
        if not demand.pool.scales_from_zero:
            limits.append(room_on_nodes(demand, nodes))
        pods[step.stage] = min(filter(None, limits)) if step.is_sharded else demand.together
    return pods


def _installation(api: Any, recipe: Recipe, site: Site, namespace: str) -> list[Check]:
    wanted = [demand_of(step, recipe, site) for step in needed_stages(recipe)]

    def nodes() -> list[Check]:
        found = api.list_node(**QUICKLY).items
        return [check_nodes(demand, found) for demand in wanted]

    def quotas() -> list[Check]:
        return [check_quota(quota, wanted) for quota in _quotas(api, namespace)]

    def cache() -> list[Check]:
        claim = api.read_namespaced_persistent_volume_claim(site.model_cache, namespace, **QUICKLY)
        return [Check(f"volume claim {site.model_cache}", claim.status.phase != "Lost", f"is {claim.status.phase}")]

    checks = [check_devices(recipe, site), *_asking("nodes", namespace, nodes), *_asking("quotas", namespace, quotas)]
    for name in dict.fromkeys([*(each.secret for each in site.secrets), *site.pull_secrets]):
        checks += _secret(api, namespace, name, {each.key for each in site.secrets if each.secret == name})
    return checks + (_asking(f"volume claim {site.model_cache}", namespace, cache) if site.model_cache else [])


def _installed_site(api: Any, namespace: str) -> Site:
    try:
        found = api.list_namespaced_config_map(namespace, label_selector=SITE_LABELS, **QUICKLY).items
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
        api = client.CoreV1Api(connect())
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


def _mlflow(experiment: str) -> str:
    from caspo.store.mlflow.client import registry

    with registry() as mlflow:
        mlflow.search_experiments(max_results=1)
        found = mlflow.get_experiment_by_name(experiment)
    if found and found.lifecycle_stage == "deleted":
        raise CaspoError(f"Its experiment {experiment} has been deleted. Restore it, or give another as experiment.")
    return "answers"


def attempt(name: str, action: Callable[[], str]) -> Check:
    try:
        return Check(name, True, action())
    except CaspoError as error:
        return Check(name, False, str(error))


def service_checks(recipe: Recipe, location: str) -> list[Check]:
    """S3 and MLflow, as this process reaches them."""
    checks, tracking = [attempt("bucket", lambda: _bucket(location))], recipe.tracking
    if tracking.enabled or tracking.register_as:
        checks.append(attempt("MLflow", lambda: _mlflow(tracking.experiment)))
    return checks


def require(checks: list[Check]) -> None:
    for check in checks:
        say(f"{'ok    ' if check.ok else 'FAILED'} {check.name}: {check.detail}")
    if failed := [check for check in checks if not check.ok]:
        raise CaspoError(f"The preflight failed. {failed[0].name}: {failed[0].detail}")


def check_installation(site: Site, recipe: Recipe, location: str, namespace: str) -> None:
    """From inside a pod. Stops at the cluster's faults: a missing secret also fails the services, less tellingly."""
    require(cluster_checks(recipe, namespace, site))
    require(service_checks(recipe, location))
