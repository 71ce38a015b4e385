"""The manifests of a step's Indexed Job, and of a run's sentinel."""

import os
import secrets
from typing import Any

from caspo.cluster.environment import ACCOUNT
from caspo.cluster.plan import Plan
from caspo.cluster.site import Pool, Site, Size
from caspo.cluster.steps import Step

Manifest = dict[str, Any]
RUN_LABEL, STEP_LABEL = "caspo/kfp-run", "caspo/step"
QUEUE_LABEL = "kueue.x-k8s.io/queue-name"
# For pods that nothing would replace in time.
NOT_TO_BE_MOVED = {"cluster-autoscaler.kubernetes.io/safe-to-evict": "false", "karpenter.sh/do-not-disrupt": "true"}
MODEL_CACHE, SCRATCH = "/models", "/scratch"
RENDEZVOUS_PORT = 29500
# Kubernetes cannot tell a crash from a pod that a node turned away, so the watcher counts crashes itself.
_UNLIMITED = 10**6
_USER = 10001


def worker_labels(run_id: str) -> dict[str, str]:
    return {RUN_LABEL: run_id, "app.kubernetes.io/component": "worker"}


def requests_of(site: Site, size: Size, gpus: int) -> dict[str, str]:
    pool = site.pool(size)
    requests = {site.gpu_resource: str(gpus)} if site.gpu_resource and gpus else {}
    requests |= site.resources[size].model_dump()
    if size == "watcher":
        return requests
    if pool.scratch.size and not pool.scratch.storage_class:
        requests["ephemeral-storage"] = pool.scratch.size
    return requests | pool.extra_resources


def _variables(values: dict[str, str]) -> list[Manifest]:
    return [{"name": name, "value": value} for name, value in values.items()]


def _pod(site: Site, size: Size, image: str, gpus: int, command: list[str], labels: dict[str, str]) -> Manifest:
    pool, requests = site.pool(size), requests_of(site, size, gpus)
    from_secrets = [
        {"name": each.variable, "valueFrom": {"secretKeyRef": {"name": each.secret, "key": each.key}}}
        for each in site.secrets
    ]
    container = {
        "name": "main",
        "image": site.images[image],
        "imagePullPolicy": site.pull_policy,
        "command": ["python", "-m", "caspo.cluster", *command],
        "env": _variables(site.environment) + from_secrets,
        "resources": {
            "requests": requests,
            "limits": {name: amount for name, amount in requests.items() if name not in ("cpu", "ephemeral-storage")},
        },
        "volumeMounts": list(pool.volume_mounts),
        "terminationMessagePolicy": "FallbackToLogsOnError",
        "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
    }
    spec = {
        "containers": [container],
        "restartPolicy": "Never",
        "serviceAccountName": os.environ[ACCOUNT],
        "enableServiceLinks": False,
        "imagePullSecrets": [{"name": name} for name in site.pull_secrets],
        "nodeSelector": pool.node_selector,
        "tolerations": [each.model_dump() for each in pool.tolerations],
        "affinity": pool.affinity,
        "priorityClassName": pool.priority_class,
        "volumes": list(pool.volumes),
        "securityContext": {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}},
    }
    # A sidecar would keep a Job from ending.
    labels = {"sidecar.istio.io/inject": "false"} | pool.labels | site.pod_labels | labels
    return {"metadata": {"labels": labels, "annotations": dict(pool.annotations)}, "spec": spec}


def _mount(pod: Manifest, name: str, path: str, volume: Manifest, variables: dict[str, str]) -> None:
    """The variables are defaults: one that the pod has already stays."""
    (container,) = pod["spec"]["containers"]
    pod["spec"]["volumes"].append({"name": name, **volume})
    container["volumeMounts"].append({"name": name, "mountPath": path})
    taken = {each["name"] for each in container["env"]}
    container["env"] += _variables({name: value for name, value in variables.items() if name not in taken})


def _caches_in(folder: str) -> dict[str, str]:
    return {"HF_HUB_CACHE": f"{folder}/hub", "CASPO_CACHE": f"{folder}/caspo"}


def _add_scratch(pod: Manifest, pool: Pool) -> None:
    volume: Manifest = {"emptyDir": {}}
    if pool.scratch.storage_class:
        claim = {
            "accessModes": ["ReadWriteOnce"],
            "storageClassName": pool.scratch.storage_class,
            "resources": {"requests": {"storage": pool.scratch.size}},
        }
        volume = {"ephemeral": {"volumeClaimTemplate": {"spec": claim}}}
        pod["spec"]["securityContext"] |= {"fsGroup": _USER, "fsGroupChangePolicy": "OnRootMismatch"}
    _mount(pod, "caspo-scratch", SCRATCH, volume, {"TMPDIR": SCRATCH, **_caches_in(SCRATCH)})


def _add_rendezvous(pod: Manifest, name: str) -> None:
    """An Indexed Job's pods are NAME-INDEX, within the headless Service that is their subdomain."""
    pod["spec"]["subdomain"] = name
    index = {"fieldRef": {"fieldPath": "metadata.annotations['batch.kubernetes.io/job-completion-index']"}}
    address = {"PET_MASTER_ADDR": f"{name}-0.{name}", "PET_MASTER_PORT": str(RENDEZVOUS_PORT)}
    pod["spec"]["containers"][0]["env"] += [*_variables(address), {"name": "PET_NODE_RANK", "valueFrom": index}]


def _owned_by(job: Any) -> list[Manifest]:
    return [{"apiVersion": "batch/v1", "kind": "Job", "name": job.metadata.name, "uid": job.metadata.uid}]


def _job(metadata: Manifest, spec: Manifest) -> Manifest:
    return {"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": spec}


def step_job(site: Site, plan: Plan, step: Step, sentinel: Any) -> Manifest:
    name, pool, pods = f"caspo-{step}-{secrets.token_hex(3)}", site.pool(step.size), plan.pods[step.stage]
    labels = worker_labels(plan.run_id) | {STEP_LABEL: str(step)}
    pod = _pod(site, step.size, step.image, plan.gpus[step.stage], ["work", plan.notes, str(step)], labels)
    pod["spec"] |= {"terminationGracePeriodSeconds": pool.grace_seconds, "automountServiceAccountToken": False}
    if step.size != "core":
        shared = {"emptyDir": {"medium": "Memory", "sizeLimit": site.shared_memory}}
        _mount(pod, "caspo-shared-memory", "/dev/shm", shared, {})
        if site.model_cache:
            claim = {"persistentVolumeClaim": {"claimName": site.model_cache}}
            _mount(pod, "caspo-models", MODEL_CACHE, claim, _caches_in(MODEL_CACHE))
    _add_scratch(pod, pool)
    if step.trains and pods > 1:
        _add_rendezvous(pod, name)
    metadata = {
        "name": name,
        "labels": pod["metadata"]["labels"] | ({QUEUE_LABEL: pool.queue} if pool.queue else {}),
        "annotations": pool.annotations,
        "ownerReferences": _owned_by(sentinel),
    }
    spec = {
        "completionMode": "Indexed",
        "completions": pods,
        "parallelism": pods,
        # When one training pod ends, Kubernetes stops the others. The watcher starts them again once all have saved.
        "backoffLimit": 0 if step.trains else _UNLIMITED,
        "suspend": bool(pool.queue),
        "activeDeadlineSeconds": pool.deadline_seconds or None,
        "template": pod,
    }
    return _job(metadata, spec)


def rendezvous_service(job: Any) -> Manifest:
    metadata = {"name": job.metadata.name, "labels": job.metadata.labels, "ownerReferences": _owned_by(job)}
    spec = {"clusterIP": "None", "publishNotReadyAddresses": True, "selector": job.spec.selector.match_labels}
    return {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec}


def sentinel_job(site: Site, plan: Plan, name: str, annotations: dict[str, str], grace_seconds: int) -> Manifest:
    """It is in no queue, since it must run whenever a worker does."""
    labels = {RUN_LABEL: plan.run_id, "app.kubernetes.io/component": "sentinel"}
    pod = _pod(site, "watcher", "core", 0, ["guard", plan.notes, name], labels)
    pod["metadata"]["annotations"] |= NOT_TO_BE_MOVED
    pod["spec"]["terminationGracePeriodSeconds"] = grace_seconds
    metadata = {"name": name, "labels": pod["metadata"]["labels"], "annotations": annotations}
    return _job(metadata, {"backoffLimit": _UNLIMITED, "template": pod})
