"""Why a worker's pod ended, and so whether that costs its step a retry."""

import signal
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

from caspo.cluster.site import Site, pool_name
from caspo.cluster.steps import Step

CRASHED, REFUSED, STOPPED = 1, 2, 128 + signal.SIGTERM  # a worker's exit statuses
OVERDUE = timedelta(seconds=30)


@dataclass(frozen=True)
class Ending:
    """stopped: asked to, by whoever. disrupted: by a drain, a preemption or a lost node. evicted: by its node."""

    kind: Literal["stopped", "disrupted", "evicted", "crashed", "fatal"]
    cause: str


def index_of(pod: Any) -> int:
    return int(pod.metadata.annotations["batch.kubernetes.io/job-completion-index"])


def is_over(pod: Any) -> bool:
    return pod.status.phase in ("Succeeded", "Failed")


def is_lost(pod: Any) -> bool:
    """Its node has not ended it, although its time was up a while ago."""
    due = pod.metadata.deletion_timestamp
    return bool(due) and not is_over(pod) and datetime.now(UTC) > due + OVERDUE


def condition(of: Any, kind: str, status: str = "True") -> Any:
    return next((each for each in of.status.conditions or [] if (each.type, each.status) == (kind, status)), None)


def container_state(pod: Any) -> Any:
    return next((each.state for each in pod.status.container_statuses or [] if each.name == "main"), None)


def _with_remedy_for_disk(cause: str, step: Step) -> str:
    is_disk = any(sign in cause for sign in ("No space left", "ephemeral", "DiskPressure"))
    return f"{cause} The chart's {pool_name(step.size)}.scratch gives a worker more disk." if is_disk else cause


def ending_of(pod: Any, step: Step, site: Site) -> Ending | None:
    """None while it is at work, and if it succeeds."""
    if is_lost(pod):
        return Ending("disrupted", f"Its node, {pod.spec.node_name}, no longer answers.")
    if pod.status.phase == "Failed" and pod.status.reason:
        return Ending("evicted", _with_remedy_for_disk(f"{pod.status.reason}: {pod.status.message}".strip(), step))
    if disruption := condition(pod, "DisruptionTarget"):
        return Ending("disrupted", f"{disruption.message or disruption.reason}.")
    if pod.metadata.deletion_timestamp and pod.status.phase != "Succeeded":
        return Ending("stopped", "Its pod was deleted.")
    if pod.status.phase != "Failed":
        return None
    if not (end := getattr(container_state(pod), "terminated", None)):
        return Ending("crashed", "A container before ours failed. See the pod's events.")
    if end.reason == "OOMKilled":
        limit = site.resources[step.size].memory
        return Ending("fatal", f"It ran out of memory. Raise the chart's resources.{step.size}.memory, now {limit}.")
    if end.exit_code == STOPPED:
        return Ending("stopped", "It was asked to stop.")
    last_words = (end.message or "").strip().rpartition("\n")[2]
    if end.exit_code not in (CRASHED, REFUSED) or not last_words:
        last_words = f"It ended with status {end.exit_code}. {last_words}".strip()
    return Ending("fatal" if end.exit_code == REFUSED else "crashed", _with_remedy_for_disk(last_words, step))
