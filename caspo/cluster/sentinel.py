"""Stops a run's workers when its KFP task is gone. Terminate leaves a task no time to, and deletes no pod.

The sentinel is a small Job that lasts as long as the run and owns its other Jobs. Each task writes a heartbeat on it.
It is named after the run's `out`, so it also keeps a second KFP run away from there.
"""

import secrets
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from caspo.cluster.jobs import RUN_LABEL, sentinel_job, worker_labels
from caspo.cluster.kube import Kube
from caspo.cluster.marking import mark_ended
from caspo.cluster.plan import Plan
from caspo.cluster.site import Site
from caspo.core.errors import CaspoError
from caspo.core.progress import say
from caspo.store.manifest import digest_of

BEAT_SECONDS = 5
# The silence that ends a run: while a task is at work, and while KFP starts the next.
DURING_A_TASK, BETWEEN_TASKS = 40, 300
LAST_GRACE_SECONDS = 45  # for a worker to save in, so that every GPU is free within two minutes
CLOSING_SECONDS = 120
_BEAT, _PATIENCE = "caspo/heartbeat", "caspo/patience-seconds"


class Hold(NamedTuple):
    sentinel: Any
    is_new: bool  # as at a run's start, or after Retry


def _heartbeat(patience: int) -> dict[str, str]:
    return {_BEAT: secrets.token_hex(4), _PATIENCE: str(patience)}


class _Silence:
    """Counted in looks and not by the clock, since nobody can beat while the API server is away."""

    def __init__(self) -> None:
        self._beat, self._seconds, self.beats = "", 0, 0

    def overdue_by(self, sentinel: Any) -> int:
        """Call it every BEAT_SECONDS."""
        annotations = sentinel.metadata.annotations
        self._seconds += BEAT_SECONDS
        if annotations[_BEAT] != self._beat:
            self._beat, self._seconds, self.beats = annotations[_BEAT], 0, self.beats + 1
        return self._seconds - int(annotations[_PATIENCE])


def _take(kube: Kube, site: Site, plan: Plan) -> Hold:
    name, silence = f"caspo-sentinel-{digest_of(plan.out)[:12]}", _Silence()
    while True:
        if not (found := kube.job(name)):
            if made := kube.create_job(sentinel_job(site, plan, name, _heartbeat(DURING_A_TASK), CLOSING_SECONDS)):
                return Hold(made, True)
            continue
        if (holder := found.metadata.labels[RUN_LABEL]) == plan.run_id and not found.metadata.deletion_timestamp:
            found = kube.annotate_job(name, _heartbeat(DURING_A_TASK))
            if found and not found.metadata.deletion_timestamp:
                return Hold(found, False)
            continue
        if not silence.beats:
            say(f"Waiting for the KFP run {holder} to leave {plan.out}")
        if silence.overdue_by(found) > CLOSING_SECONDS:  # its own pod cannot be running
            kube.delete_job(found)
        if silence.beats > 1 and holder != plan.run_id:
            raise CaspoError(f"The KFP run {holder} is at work in {plan.out}. Wait for it, or choose another --out.")
        time.sleep(BEAT_SECONDS)


@contextmanager
def holding(kube: Kube, site: Site, plan: Plan, is_last: bool = False) -> Iterator[Hold]:
    """For the length of a task. After the last task, or a failure, the sentinel goes, and with it every Job."""
    hold, ended = _take(kube, site, plan), threading.Event()
    name = hold.sentinel.metadata.name

    def keep_beating() -> None:
        while not ended.wait(BEAT_SECONDS):
            with suppress(CaspoError):  # the task's own calls meet the same fault, and report it
                kube.annotate_job(name, _heartbeat(DURING_A_TASK))

    heart = threading.Thread(target=keep_beating, daemon=True)
    heart.start()
    goes_on = False
    try:
        yield hold
        goes_on = not is_last
    finally:
        ended.set()
        heart.join(BEAT_SECONDS)
        if goes_on:
            kube.annotate_job(name, _heartbeat(BETWEEN_TASKS))
        else:
            kube.delete_job(hold.sentinel)


def guard(kube: Kube, notes: str, name: str) -> None:
    """The sentinel's own process. It needs neither S3 nor MLflow to free the GPUs."""
    run_id, silence = notes.rpartition("/")[2], _Silence()
    while (sentinel := kube.job(name)) and sentinel.metadata.labels[RUN_LABEL] == run_id:
        if silence.overdue_by(sentinel) >= 0:
            # Closing its own Job also signals this process, which has still to clear up.
            usual = signal.signal(signal.SIGTERM, signal.SIG_IGN)
            if kube.close_job(sentinel):
                _stop_workers(kube, run_id)
                # Only now, since a worker that is still training would mark it as running again.
                mark_ended(Plan.load(notes), "KILLED")
                return
            signal.signal(signal.SIGTERM, usual)
        time.sleep(BEAT_SECONDS)


def _stop_workers(kube: Kube, run_id: str) -> None:
    say(f"The KFP run {run_id} has gone silent, so its workers are stopped")
    deadline = time.monotonic() + LAST_GRACE_SECONDS + BEAT_SECONDS
    while (pods := kube.pods(worker_labels(run_id))) and time.monotonic() < deadline:
        for pod in pods:
            kube.delete_pod(pod, LAST_GRACE_SECONDS)
        time.sleep(1)
