"""Copies the workers' logs into their task's, as they are written."""

import threading
import time
from contextlib import suppress
from typing import Any

from kubernetes import client
from urllib3.exceptions import HTTPError

from caspo.cluster.endings import container_state, index_of, is_over
from caspo.cluster.kube import Kube
from caspo.core.progress import say

LAST_LINES_SECONDS = 5
QUIET_SECONDS = 600  # a stream that has said nothing for this long may be dead, and is opened again


class _Follower:
    def __init__(self, kube: Kube, pod: str, prefix: str, closed: threading.Event) -> None:
        self._kube, self._pod, self._prefix, self._closed = kube, pod, prefix, closed
        self._shown = b""  # the time of the last line shown. The kubelet's times have one width, and so sort as text.
        self.thread = threading.Thread()
        self.has_the_end = False

    def open(self, pod_is_over: bool) -> None:
        self.thread = threading.Thread(target=self._copy, args=[pod_is_over], daemon=True)
        self.thread.start()

    def _copy(self, pod_is_over: bool) -> None:
        options = {"container": "main", "follow": True, "timestamps": True, "_preload_content": False}
        with suppress(client.ApiException, HTTPError):
            stream = self._kube.core.read_namespaced_pod_log(
                self._pod, self._kube.namespace, _request_timeout=(5, QUIET_SECONDS), **options
            )
            already = self._shown
            for line in stream:
                written, _, text = line.partition(b" ")
                # A line with no time is the kubelet's own, as when the pod's files have just been removed.
                if written[:4].isdigit() and written > already and not self._closed.is_set():
                    self._shown = written
                    say(self._prefix + text.decode(errors="replace").rstrip())
            self.has_the_end = pod_is_over


class Relay:
    def __init__(self, kube: Kube, numbered: bool) -> None:
        self._kube, self._numbered = kube, numbered
        self._followers: dict[str, _Follower] = {}
        self._closed = threading.Event()

    def follow(self, pods: list[Any]) -> None:
        """Call it again and again: it takes up new pods, and streams that broke."""
        for pod in pods:
            if not (state := container_state(pod)) or state.waiting:
                continue
            name, prefix = pod.metadata.name, f"[{index_of(pod)}] " if self._numbered else ""
            follower = self._followers.setdefault(name, _Follower(self._kube, name, prefix, self._closed))
            if not follower.thread.is_alive() and not follower.has_the_end:
                follower.open(is_over(pod))

    def close(self) -> None:
        """Nothing is copied afterwards, so that the task's last line is its own."""
        deadline = time.monotonic() + LAST_LINES_SECONDS
        for follower in self._followers.values():
            if follower.thread.is_alive():
                follower.thread.join(max(deadline - time.monotonic(), 0))
        self._closed.set()
