"""How ranks end."""

import atexit
import json
import os
import re
import signal
from pathlib import Path

import pytest

from caspo.core.errors import CaspoError, CrashError
from caspo.recipe.schema import TrainSettings
from caspo.store.artifacts import StaleArtifactError
from caspo.training.launch import on_ranks
from tests.distributed.in_a_rank import fill_the_gpu, refuse, save_slowly_after_sigterm

ONE = TrainSettings(zero=2, device="cpu")
FULL = r"out of GPU memory.*train\.pack_tokens"


@pytest.fixture(autouse=True)
def ranks_find_the_tests(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]), prepend=os.pathsep)


def test_a_rank_that_has_finished_cannot_be_aborted_by_its_interpreters_shutdown():
    """The process group's threads do that now and then. Here it would happen every time."""
    assert on_ranks(ONE, atexit.register, os.abort) is None


@pytest.mark.parametrize(
    ("settings", "call", "kind", "message"),
    [
        (ONE, (signal.raise_signal, signal.SIGKILL), CrashError, r"rank 0 was ended by signal 9 .* of memory\. Run"),
        (ONE, (int, "many"), CrashError, r"rank 0 failed at \S+ with ValueError: .*'many'"),
        (ONE, (refuse,), StaleArtifactError, r"^It was redone\.$"),
        (ONE, (fill_the_gpu,), CaspoError, FULL),
        (TrainSettings(device="cpu"), (fill_the_gpu,), CaspoError, FULL),
    ],
)
def test_a_ranks_failure_is_one_message(settings, call, kind, message, capfd):
    with pytest.raises(kind, match=message) as caught:
        on_ranks(settings, *call)
    assert caught.type is kind
    assert not re.search("Traceback|elastic", capfd.readouterr().err)


def test_sigterm_leaves_the_ranks_their_time_and_one_node_listens_on_loopback_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("TORCH_ELASTIC_SHUTDOWN_TIMEOUT", "0")
    with pytest.raises(SystemExit, match="143"):
        on_ranks(ONE, save_slowly_after_sigterm, tmp_path / "saved")
    assert set(json.loads((tmp_path / "saved").read_text())) == {"127.0.0.1"}
