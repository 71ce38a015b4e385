"""Gives a task its installation's image, CPU pool, environment and retries."""

from typing import Any

from kfp import dsl, kubernetes

from caspo.cluster.environment import ACCOUNT, in_a_task
from caspo.cluster.form import as_parameter
from caspo.cluster.jobs import NOT_TO_BE_MOVED
from caspo.cluster.site import VARIABLE, Pool, Site, Size
from caspo.core.errors import CaspoError

# Argo counts this from the start of the first attempt and kills a retry that outlasts it. KFP's default is an hour.
_RETRY_WINDOW = "720h"
LOST_PODS = 10  # KFP replaces a task's pod that vanishes, and the new one takes over its Job


def _volume_name(name: str) -> str:
    if "." in name:
        raise CaspoError(f"KFP names a volume after its source, so it cannot mount {name}. Use a name with no dot.")
    return name


def _mount_volumes(task: dsl.PipelineTask, pool: Pool) -> None:
    """Those of the kinds that KFP has."""
    volumes = {volume["name"]: volume for volume in pool.volumes}
    for mount in pool.volume_mounts:
        volume, path = volumes.get(mount["name"], {}), mount["mountPath"]
        if "persistentVolumeClaim" in volume:
            claim = _volume_name(volume["persistentVolumeClaim"]["claimName"])
            kubernetes.mount_pvc(task, claim, path, mount.get("subPath", ""))
        elif "configMap" in volume and "subPath" not in mount:
            kubernetes.use_config_map_as_volume(task, _volume_name(volume["configMap"]["name"]), path)
        elif "secret" in volume and "subPath" not in mount:
            kubernetes.use_secret_as_volume(task, _volume_name(volume["secret"]["secretName"]), path)


def _put_in_pool(task: dsl.PipelineTask, site: Site) -> None:
    pool = site.cpu_pool
    for label, value in (pool.labels | site.pod_labels).items():
        kubernetes.add_pod_label(task, label, value)
    for annotation, value in (pool.annotations | NOT_TO_BE_MOVED).items():
        kubernetes.add_pod_annotation(task, annotation, value)
    for label, value in pool.node_selector.items():
        kubernetes.add_node_selector(task, label, value)
    for toleration in pool.tolerations:
        kubernetes.add_toleration(task, **toleration.model_dump())
    if affinity := pool.affinity.get("nodeAffinity"):
        kubernetes.add_node_affinity_json(task, affinity)
    _mount_volumes(task, pool)


def _give_environment(task: dsl.PipelineTask, site: Site, secrets_optional: bool) -> None:
    task.set_env_variable(VARIABLE, as_parameter(site.model_dump(mode="json")))
    kubernetes.use_field_path_as_env(task, ACCOUNT, "spec.serviceAccountName")
    for variable, value in site.environment.items():
        task.set_env_variable(in_a_task(variable), value)
    for each in site.secrets:
        kubernetes.use_secret_as_env(task, each.secret, {each.key: in_a_task(each.variable)}, optional=secrets_optional)


def place(task: dsl.PipelineTask, site: Site, size: Size = "watcher", is_first: bool = False) -> dsl.PipelineTask:
    """The first task has to start without a secret, to say that it is missing."""
    resources = site.resources[size]
    task.set_container_image(site.images["core"])
    kubernetes.set_image_pull_policy(task, site.pull_policy)
    kubernetes.set_image_pull_secrets(task, site.pull_secrets)
    kubernetes.set_security_context(task, run_as_non_root=True)
    task.set_cpu_request(resources.cpu).set_memory_request(resources.memory).set_memory_limit(resources.memory)
    # KFP's cache sees neither images nor what lies behind a URI. The stages know themselves what is finished.
    task.set_caching_options(False)
    _put_in_pool(task, site)
    _give_environment(task, site, secrets_optional=is_first)
    if site.retry_policy:  # KFP 2.17 refuses a pipeline that names one
        retries: dict[str, Any] = {"num_retries": site.retries, "policy": site.retry_policy}
    else:
        retries = {"num_retries": LOST_PODS}
    return task.set_retry(backoff_duration="0s", backoff_max_duration=_RETRY_WINDOW, **retries)
