"""Gives a task its installation's image, node pool, resources, environment and retries."""

from typing import Any

from kfp import dsl, kubernetes

from caspo.cluster.site import VARIABLE, Site, Size

MODEL_CACHE = "/models"
_SIZES: dict[str, Size] = {
    "core": "core",
    "generate": "engine",
    "critic": "engine",
    "evaluate": "engine",
    "train": "train",
}
# Argo counts this from the start of the first attempt and kills a retry that outlasts it. KFP's default is an hour.
_RETRY_WINDOW = "720h"


def _gpu_step(task: dsl.PipelineTask, site: Site) -> None:
    if site.gpu_resource:
        task.set_accelerator_type(site.gpu_resource).set_accelerator_limit(task.inputs["gpus"])
    kubernetes.empty_dir_mount(task, "shared-memory", "/dev/shm", medium="Memory", size_limit=site.shared_memory)
    if site.model_cache:
        kubernetes.mount_pvc(task, site.model_cache, MODEL_CACHE)
        task.set_env_variable("HF_HUB_CACHE", f"{MODEL_CACHE}/hub")
        task.set_env_variable("CASPO_CACHE", f"{MODEL_CACHE}/caspo")


def place(task: dsl.PipelineTask, site: Site, preflight: bool = False) -> dsl.PipelineTask:
    role = task.container_spec.image
    size = _SIZES[role]
    pool, resources = site.pool(size), site.resources[size]
    task.set_container_image(site.images[role])
    kubernetes.set_image_pull_policy(task, site.pull_policy)
    kubernetes.set_image_pull_secrets(task, site.pull_secrets)
    task.set_cpu_request(resources.cpu).set_memory_request(resources.memory).set_memory_limit(resources.memory)
    # KFP's cache sees neither images nor what lies behind a URI. The stages know themselves what is finished.
    task.set_caching_options(False)
    for label, value in site.pod_labels.items():
        kubernetes.add_pod_label(task, label, value)
    for label, value in pool.node_selector.items():
        kubernetes.add_node_selector(task, label, value)
    for toleration in pool.tolerations:
        kubernetes.add_toleration(task, **toleration.model_dump())
    for variable, value in site.environment.items():
        task.set_env_variable(variable, value)
    for each in site.secrets:
        # The preflight has to start without a secret, to say that it is missing.
        kubernetes.use_secret_as_env(task, each.secret, {each.key: each.variable}, optional=preflight)
    if "caspo.cluster" in task.container_spec.command:
        task.set_env_variable(VARIABLE, site.model_dump_json())
    if size != "core":
        _gpu_step(task, site)
    if site.retries and not preflight:
        # KFP 2.17 refuses a pipeline that names a policy.
        policy: dict[str, Any] = {"policy": site.retry_policy} if site.retry_policy else {}
        task.set_retry(site.retries, backoff_duration="30s", backoff_max_duration=_RETRY_WINDOW, **policy)
    return task
