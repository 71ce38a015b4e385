"""Whether a pod can ever be scheduled, and how many at once. A busy node counts, since its pods will end."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import Any

from kubernetes.utils import parse_quantity

from caspo.cluster.jobs import requests_of
from caspo.cluster.site import Pool, Site
from caspo.cluster.steps import Step, gpus_per_pod
from caspo.doctor.checks import OLDEST_DRIVER, Check
from caspo.recipe.schema import Recipe

_DRIVER_LABELS = ("nvidia.com/cuda.driver-version.major", "nvidia.com/cuda.driver.major")
_PASSING_TAINTS = ("node.kubernetes.io/", "node.cloudprovider.kubernetes.io/", "ToBeDeletedByClusterAutoscaler")


@dataclass(frozen=True)
class Demand:
    stage: str
    pool: Pool
    requests: dict[str, str]
    gpu_resource: str
    together: int  # pods that must run at once

    @property
    def gpus(self) -> int:
        return int(self.requests.get(self.gpu_resource, 0))

    def __str__(self) -> str:
        return ", ".join(f"{amount} {name}" for name, amount in self.requests.items())


def demand_of(step: Step, recipe: Recipe, site: Site) -> Demand:
    requests = requests_of(site, step.size, gpus_per_pod(step, recipe))
    together = recipe.train.nodes if step.trains else 1
    return Demand(step.stage, site.pool(step.size), requests, site.gpu_resource, together)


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


def _members(demand: Demand, nodes: list[Any]) -> list[Any]:
    return [node for node in nodes if demand.pool.node_selector.items() <= (node.metadata.labels or {}).items()]


def _how_many(demand: Demand, limits: Callable[[str], list[str]]) -> int | None:
    """The pods that fit within the `limits` of each resource. None if there are no limits."""
    wanted = {resource: _amount(amount) for resource, amount in demand.requests.items() if _amount(amount)}
    counts = (_amount(limit) // amount for resource, amount in wanted.items() for limit in limits(resource))
    return min(map(int, counts), default=None)


def room_on_nodes(demand: Demand, nodes: list[Any]) -> int:
    """How many such pods the pool holds when it is otherwise empty."""
    fitting = [node for node in _members(demand, nodes) if not _obstacle(node, demand)]
    return sum(_how_many(demand, partial(_allocatable, node)) or 0 for node in fitting)


def _allocatable(node: Any, resource: str) -> list[str]:
    return [_has(node, resource)]


def _caps(quota: Any, resource: str) -> dict[str, str]:
    hard = quota.spec.hard or {}
    return {key: hard[key] for key in (resource, f"requests.{resource}", f"limits.{resource}") if key in hard}


def room_in_quota(demand: Demand, quota: Any) -> int | None:
    return _how_many(demand, lambda resource: list(_caps(quota, resource).values()))


def check_nodes(demand: Demand, nodes: list[Any]) -> Check:
    name, pool, members = f"nodes for {demand.stage}", demand.pool, _members(demand, nodes)
    obstacles = {node.metadata.name: _obstacle(node, demand) for node in members}
    if fitting := [node for node, obstacle in obstacles.items() if not obstacle]:
        if (room := room_on_nodes(demand, nodes)) < demand.together and not pool.scales_from_zero:
            return Check(
                name, False, f"{demand.together} pods of {demand} must run at once, and {room} fit. Lower nodes."
            )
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
    name = f"quota {quota.metadata.name}"
    for demand in wanted:
        for resource, amount in demand.requests.items():
            for key, cap in _caps(quota, resource).items():
                if _amount(cap) < demand.together * _amount(amount):
                    pods = f" in each of {demand.together} pods" if demand.together > 1 else ""
                    detail = f"{demand.stage} needs {amount} {resource}{pods}, and {key} is capped at {cap}."
                    return Check(name, False, f"{detail} Ask for less, or have the quota raised.")
    return Check(name, True, "allows each pod")
