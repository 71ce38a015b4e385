"""What the watcher makes of pods that tests/cluster cannot stage, such as one on a node that is lost."""

from datetime import UTC, datetime, timedelta
from types import SimpleNamespace as Object

import pytest

from caspo.cluster.endings import Ending, ending_of
from caspo.cluster.steps import Step
from caspo.cluster.watcher import MOST_EVICTIONS, Tally, root_cause
from caspo.cluster.worker import cause_of
from caspo.core.errors import CaspoError, CrashError

TRAIN = Step("train", 1)


def pod(index=0, phase="Failed", code=None, reason=None, due=None, disrupted=False, message="Its words.", at=0):
    end = code and Object(exit_code=code, reason="Error", message=message, finished_at=at)
    annotations = {"batch.kubernetes.io/job-completion-index": str(index)}
    deleted = None if due is None else datetime.now(UTC) + timedelta(seconds=due)
    return Object(
        metadata=Object(annotations=annotations, deletion_timestamp=deleted),
        spec=Object(node_name="far"),
        status=Object(
            phase=phase,
            reason=reason,
            message="The node said so.",
            conditions=[Object(type="DisruptionTarget", status=str(disrupted), message="Preempted", reason="")],
            container_statuses=[Object(name="main", state=Object(terminated=end))],
        ),
    )


@pytest.mark.parametrize(
    ("state", "kind"),
    [
        ({"phase": "Running"}, None),
        ({"phase": "Running", "code": 137}, None),  # the kubelet may yet say that it evicted it
        ({"phase": "Succeeded", "due": 5}, None),
        ({"phase": "Running", "due": 500}, "stopped"),
        ({"phase": "Running", "due": -60}, "disrupted"),
        ({"phase": "Running", "disrupted": True}, "disrupted"),
        ({"code": 137, "disrupted": True}, "disrupted"),
        ({"reason": "UnexpectedAdmissionError"}, "evicted"),
        ({"code": 143}, "stopped"),
        ({"code": 139}, "crashed"),
        ({"code": 1}, "crashed"),
        ({"code": 2}, "fatal"),
    ],
)
def test_kinds_of_ending(site, state, kind):
    assert getattr(ending_of(pod(**state), TRAIN, site), "kind", None) == kind


def test_a_full_disk_names_the_value_to_raise(site):
    assert "gpu.scratch" in ending_of(pod(code=2, message="No space left on the disk."), TRAIN, site).cause


def test_a_rank_that_crashes_for_a_lost_peer_costs_no_retry_and_the_first_crash_is_the_cause(site):
    def cause(*pods):
        index, ending = root_cause([(each, ending_of(each, TRAIN, site)) for each in pods])
        return index, ending.kind

    assert cause(pod(0, code=1), pod(1, phase="Running", due=-60)) == (1, "disrupted")
    assert cause(pod(0, code=1, at=2), pod(1, code=1, at=1), pod(2, code=143)) == (1, "crashed")


@pytest.mark.parametrize(("kind", "allowed"), [("crashed", 2), ("evicted", MOST_EVICTIONS), ("fatal", 0)])
def test_each_worker_has_its_own_retries_and_disruptions_take_none(kind, allowed):
    tally = Tally(TRAIN, retries=2)
    for _ in range(allowed):
        for index in (0, 1):
            tally.add(index, Ending("disrupted", "Drained."))
            tally.add(index, Ending(kind, "The cause."))
    with pytest.raises(CaspoError, match=r"train-1 failed.*The cause\.$"):
        tally.add(0, Ending(kind, "The cause."))


def test_only_bad_input_is_final():
    import torch

    errors = [CaspoError("bad"), CrashError("away"), KeyError("bug"), torch.OutOfMemoryError()]
    assert [cause_of(error)[0] for error in errors] == [2, 1, 1, 2]
