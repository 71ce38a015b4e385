"""Says in a task's log why its workers have not started."""

import time
from typing import Any

from caspo.cluster.endings import condition, container_state
from caspo.cluster.jobs import QUEUE_LABEL
from caspo.cluster.kube import Kube
from caspo.core.errors import CaspoError
from caspo.core.progress import say

EVENTS_EVERY_SECONDS = 15
# A pod in one of these states holds its GPUs, so it is given up on: at once, or if the state lasts.
_HOPELESS = ("InvalidImageName", "ErrImageNeverPull")
_STUCK, STUCK_SECONDS = ("ErrImagePull", "ImagePullBackOff", "CreateContainerConfigError", "CreateContainerError"), 900


class Obstacles:
    def __init__(self, kube: Kube, title: str) -> None:
        self._kube, self._title = kube, title
        self._said: set[str] = set()
        self._stuck_since: dict[str, float] = {}
        self._events_read = time.monotonic()

    def _say(self, words: str) -> None:
        if words not in self._said:
            self._said.add(words)
            say(f"{self._title}: {words}")

    def explain(self, job: Any, pods: list[Any]) -> None:
        if job.spec.suspend:
            self._say(f"waiting in the queue {job.metadata.labels.get(QUEUE_LABEL, '')}".strip())
            return
        pending = [pod for pod in pods if pod.status.phase == "Pending" and not pod.metadata.deletion_timestamp]
        for pod in pending:
            if unscheduled := condition(pod, "PodScheduled", "False"):
                self._say(f"a worker cannot be scheduled yet: {unscheduled.message}")
            elif waiting := getattr(container_state(pod), "waiting", None):
                self._check_container(pod, waiting)
        # Only events tell of a pod that a quota or a policy refused, or of a volume that will not mount.
        if time.monotonic() - self._events_read > EVENTS_EVERY_SECONDS:
            self._events_read = time.monotonic()
            uncreated = (job.status.active or 0) + (job.status.succeeded or 0) < job.spec.completions
            placed = [pod for pod in pending if pod.spec.node_name]
            for about in [job] * uncreated + placed[:1]:
                for warning in self._kube.warnings(about)[-1:]:
                    self._say(warning)

    def _check_container(self, pod: Any, waiting: Any) -> None:
        if waiting.reason not in _HOPELESS + _STUCK:
            return
        cause = f"a worker cannot start ({waiting.reason}): {waiting.message}"
        self._say(cause)
        since = self._stuck_since.setdefault(pod.metadata.uid, time.monotonic())
        if waiting.reason in _HOPELESS or time.monotonic() - since > STUCK_SECONDS:
            values = "images.registry, images.tag and images.pullSecrets" if "Image" in waiting.reason else "secretEnv"
            raise CaspoError(f"{self._title}: {cause}. Check the chart's {values}.")
