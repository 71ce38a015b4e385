"""Whether a pod can ever be scheduled. A busy node counts, since its pods will end."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from kubernetes.utils import parse_quantity

from caspo.cluster.plan import gpus_per_pod
from caspo.cluster.site import Pool, Site, Size
from caspo.doctor.checks import OLDEST_DRIVER, Check
from caspo.recipe.schema import Recipe

_DRIVER_LABELS = ("nvidia.com/cuda.driver-version.major", "nvidia.com/cuda.driver.major")
_PASSING_TAINTS = ("node.kubernetes.io/", "node.cloudprovider.kubernetes.io/", "ToBeDeletedByClusterAutoscaler")


@dataclass(frozen=True)
class Demand:
    steps: str
    pool: Pool
    requests: dict[str, str]
    gpu_resource: str

    @property
    def gpus(self) -> int:
        return int(self.requests.get(self.gpu_resource, 0))

    def __str__(self) -> str:
        return ", ".join(f"{amount} {name}" for name, amount in self.requests.items())


def demands(recipe: Recipe, site: Site) -> list[Demand]:
    gpus = gpus_per_pod(recipe)
    wanted: list[tuple[str, Size, int]] = [("CPU steps", "core", 0), ("generation", "engine", gpus["engine"])]
    if recipe.rounds:
        wanted.append(("critique", "engine", gpus["critic"]))
    if recipe.rounds or recipe.sft.problems:
        wanted.append(("training", "train", gpus["train"]))
    return [
        Demand(
            steps,
            site.pool(size),
            ({site.gpu_resource: str(count)} if site.gpu_resource and count else {})
            | site.resources[size].model_dump(),
            site.gpu_resource,
        )
        for steps, size, count in wanted
    ]


def _has(node: Any, resource: str) -> str:
    return str((node.status.allocatable or {}).get(resource, 0))


def _amount(quantity: str) -> Decimal:
    return Decimal(parse_quantity(quantity))


def _obstacle(node: Any, demand: Demand) -> str | None:
    for taint in node.spec.taints or []:
        lasting = taint.effect != "PreferNoSchedule" and not taint.key.startswith(_PASSING_TAINTS)
        if lasting and not any(
            each.tolerates(taint.key, taint.value, taint.effect) for each in demand.pool.tolerations
        ):
            return f"has the taint {taint.key}={taint.value or ''}:{taint.effect}, for which there is no toleration"
    for resource, amount in demand.requests.items():
        if _amount(_has(node, resource)) < _amount(amount):
            return f"has only {_has(node, resource)} {resource}"
    for label in _DRIVER_LABELS if demand.gpus else ():
        driver = (node.metadata.labels or {}).get(label, "")
        if driver.isdigit() and int(driver) < OLDEST_DRIVER:
            return f"has NVIDIA driver {driver}, and CUDA 13 needs {OLDEST_DRIVER} or newer"
    return None


def check_nodes(demand: Demand, nodes: list[Any]) -> Check:
    name, pool = f"nodes for {demand.steps}", demand.pool
    members = [node for node in nodes if pool.node_selector.items() <= (node.metadata.labels or {}).items()]
    obstacles = {node.metadata.name: _obstacle(node, demand) for node in members}
    if fitting := [node for node, obstacle in obstacles.items() if not obstacle]:
        return Check(name, True, f"{demand} fits {len(fitting)} of the pool's {len(members)} nodes")
    # A node that is still starting shows no GPUs yet, and so says nothing about the pool.
    started = [node for node in members if not demand.gpus or _amount(_has(node, demand.gpu_resource))]
    if pool.scales_from_zero and not started:
        if 0 < pool.gpus_per_node < demand.gpus:
            return Check(name, False, f"A pod needs {demand}, and a new node has {pool.gpus_per_node}. Lower gpus.")
        return Check(name, True, f"the pool has no node now, and is set to scale from zero for {demand}")
    if not members:
        labels = ", ".join(f"{key}={value}" for key, value in pool.node_selector.items())
        remedy = "Correct the chart's nodeSelector, or set scalesFromZero if an autoscaler adds such nodes."
        return Check(name, False, f"No node has the labels {labels}. {remedy}")
    nearest = sorted(members, key=lambda node: -_amount(_has(node, demand.gpu_resource)))[:3]
    reasons = "; ".join(f"{node.metadata.name} {obstacles[node.metadata.name]}" for node in nearest)
    return Check(name, False, f"No node can ever fit {demand}: {reasons}. Change gpus, the chart's values or the pool.")


def check_quota(quota: Any, wanted: list[Demand]) -> Check:
    name, hard = f"quota {quota.metadata.name}", quota.spec.hard or {}
    for demand in wanted:
        for resource, amount in demand.requests.items():
            for key in hard.keys() & {resource, f"requests.{resource}", f"limits.{resource}"}:
                if _amount(hard[key]) < _amount(amount):
                    detail = f"A pod for {demand.steps} needs {amount} {resource}, and {key} is capped at {hard[key]}."
                    return Check(name, False, f"{detail} Ask for less, or have the quota raised.")
    return Check(name, True, "allows each pod")
