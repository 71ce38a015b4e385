"""What can befall a pod."""

import os
import signal
from contextlib import suppress
from pathlib import Path

from tests.cluster import kube

KUBELET = Path("/var/lib/kubelet")  # the node's own small disk


class Processes:
    """Those of a running pod. Stopping them holds a stage that would otherwise be over before the mishap."""

    def __init__(self, pod):
        container = pod.status.container_statuses[0].container_id.removeprefix("containerd://")
        listing = kube.shell("ctr", "--namespace", "k8s.io", "tasks", "ps", container)
        self.ids = [int(line.split()[0]) for line in listing.splitlines()[1:]]

    def send(self, number):
        for each in self.ids:
            with suppress(ProcessLookupError):
                os.kill(each, number)


def is_gone(pod):
    return not kube.find_pod(pod.metadata.namespace, pod.metadata.name)


def drain(pod):
    """As `kubectl drain` does, to this pod alone: the cluster has one node."""
    name, namespace = pod.metadata.name, pod.metadata.namespace
    kube.core.create_namespaced_pod_eviction(
        name, namespace, kube.manifest("Eviction", name, namespace, api="policy/v1")
    )


def kill(pod):
    """Its pod is left behind, as Terminate leaves it."""
    Processes(pod).send(signal.SIGKILL)


def fill_the_disk(pod):
    """Until the kubelet has evicted it. Workers have the lowest priority here, so it goes first."""
    scratch = KUBELET / "pods" / pod.metadata.uid / "volumes" / "kubernetes.io~empty-dir" / "caspo-scratch"
    disk = os.statvfs(KUBELET)
    with (scratch / "filler").open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, disk.f_bavail * disk.f_frsize - 50 * 2**20)

    def is_evicted():
        now = kube.find_pod(pod.metadata.namespace, pod.metadata.name)
        return not now or now.status.reason == "Evicted"

    kube.eventually(is_evicted, "the kubelet to evict the pod")
