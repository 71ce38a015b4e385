"""Sees one step through as a Job: starts or adopts it, relays its logs, and decides what is tried again."""

import time
from collections import Counter
from contextlib import closing
from typing import Any

from caspo.cluster.endings import Ending, condition, container_state, ending_of, index_of, is_lost, is_over
from caspo.cluster.jobs import STEP_LABEL, rendezvous_service, step_job, worker_labels
from caspo.cluster.kube import Kube
from caspo.cluster.plan import Plan
from caspo.cluster.relay import Relay
from caspo.cluster.site import Site, pool_name
from caspo.cluster.steps import Step
from caspo.cluster.waiting import Obstacles
from caspo.core.errors import CaspoError
from caspo.core.progress import say

POLL_SECONDS = 1
PAUSE_SECONDS = 10  # before training that crashed is started again
MOST_EVICTIONS = 10  # of one worker, which is then likely to be their cause
_VERBS = {"stopped": "was stopped", "disrupted": "was disrupted", "evicted": "was evicted", "crashed": "crashed"}


class Tally:
    """The troubles of a step's workers, each counted for itself."""

    def __init__(self, step: Step, retries: int) -> None:
        self._step, self._allowed = step, {"crashed": retries, "evicted": MOST_EVICTIONS}
        self._counts = Counter[tuple[int, str]]()

    def add(self, index: int, ending: Ending) -> None:
        """Raises if the step is not to go on."""
        if ending.kind == "fatal":
            raise CaspoError(f"{self._step} failed. {ending.cause}")
        self._counts[index, ending.kind] += 1
        count = self._counts[index, ending.kind]
        if ending.kind in self._allowed and count > self._allowed[ending.kind]:
            times = "once" if count == 1 else f"{count} times"
            raise CaspoError(f"{self._step} failed: a worker {_VERBS[ending.kind]} {times}. {ending.cause}")
        cost = f"retry {count} of {self._allowed['crashed']}" if ending.kind == "crashed" else "which costs no retry"
        say(f"{self._step}: worker {index} {_VERBS[ending.kind]}. {ending.cause} It is replaced, {cost}.")


def root_cause(endings: list[tuple[Any, Ending]]) -> tuple[int, Ending]:
    """Of pods that trained together. When one is taken away, the others can crash for having lost it."""

    def order(each: tuple[Any, Ending]) -> tuple[int, str]:
        pod, ending = each
        end = getattr(container_state(pod), "terminated", None)
        return ["fatal", "evicted", "disrupted", "crashed", "stopped"].index(ending.kind), str(end and end.finished_at)

    if not endings:
        return 0, Ending("stopped", "Its pod is gone.")
    pod, ending = min(endings, key=order)
    return index_of(pod), ending


class Watcher:
    def __init__(self, kube: Kube, site: Site, plan: Plan, step: Step, sentinel: Any) -> None:
        self._kube, self._site, self._plan, self._step, self._sentinel = kube, site, plan, step, sentinel
        self._tally = Tally(step, site.retries)

    def run(self) -> None:
        while True:
            job = self._adopted() or self._started()
            if job.spec.template.spec.subdomain:
                self._kube.create_service(rendezvous_service(job))
            try:
                with closing(Relay(self._kube, numbered=job.spec.completions > 1)) as relay:
                    endings = self._follow(job, relay)
            finally:
                self._kube.delete_job(job)
            if endings is None:
                return
            index, ending = root_cause(endings)
            self._tally.add(index, ending)
            if ending.kind in ("crashed", "evicted"):
                time.sleep(PAUSE_SECONDS)

    def _adopted(self) -> Any:
        """The Job of an earlier pod of this task, which KFP has replaced."""
        for job in self._kube.jobs(worker_labels(self._plan.run_id) | {STEP_LABEL: str(self._step)}):
            owners = [owner.uid for owner in job.metadata.owner_references or []]
            if self._sentinel.metadata.uid in owners and not job.metadata.deletion_timestamp:
                say(f"{self._step}: going on with the Job {job.metadata.name}")
                return job
        return None

    def _started(self) -> Any:
        manifest = step_job(self._site, self._plan, self._step, self._sentinel)
        name, pods = manifest["metadata"]["name"], manifest["spec"]["completions"]
        job = self._kube.create_job(manifest) or self._kube.job(name)
        say(f"{self._step}: started the Job {name}, with {pods} worker{'s' * (pods > 1)}")
        return job

    def _current(self, job: Any) -> Any:
        now = self._kube.job(job.metadata.name)
        if not now or now.metadata.deletion_timestamp:
            raise CaspoError(f"{self._step} failed: its Job, {job.metadata.name}, was deleted. Retry the run to go on.")
        return now

    def _follow(self, job: Any, relay: Relay) -> list[tuple[Any, Ending]] | None:
        """None if the Job succeeds. Only one that trains can fail, and then this is how its pods ended."""
        obstacles, endings = Obstacles(self._kube, str(self._step)), dict[str, tuple[Any, Ending]]()
        while True:
            job, pods = self._current(job), self._kube.pods(job.spec.selector.match_labels)
            relay.follow(pods)
            if condition(job, "Complete"):
                return None
            if failure := condition(job, "FailureTarget") or condition(job, "Failed"):
                self._check_deadline(failure)
            for pod in pods:
                self._note_ending(pod, endings)
            if failure and all(is_over(pod) or is_lost(pod) for pod in pods):
                return list(endings.values())
            if not failure:
                obstacles.explain(job, pods)
            time.sleep(POLL_SECONDS)

    def _check_deadline(self, failure: Any) -> None:
        if failure.reason == "DeadlineExceeded":
            value = f"{pool_name(self._step.size)}.deadlineSeconds"
            raise CaspoError(f"{self._step} failed: it outlasted the chart's {value}. Raise that, or retry the run.")

    def _note_ending(self, pod: Any, endings: dict[str, tuple[Any, Ending]]) -> None:
        ending, is_news = ending_of(pod, self._step, self._site), pod.metadata.uid not in endings
        if not ending:
            return
        # A pod that has failed and is then deleted would pass for one that was stopped.
        if is_news or ending.kind != "stopped":
            endings[pod.metadata.uid] = pod, ending
        if is_news and (ending.kind == "fatal" or not self._step.trains):
            self._tally.add(index_of(pod), ending)
        if is_lost(pod):
            self._kube.delete_pod(pod, grace_seconds=0)
