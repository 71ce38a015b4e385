"""Two nodes on loopback, which share nothing but the run's store."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import pytest
import torch

from caspo.core.errors import CaspoError, CrashError
from caspo.recipe.schema import TrainSettings
from caspo.runs.run import Run
from caspo.stages.sequence import run_stage
from caspo.training import nodes
from caspo.training.launch import on_ranks
from caspo.training.nodes import Meeting, Node
from tests.loop import sets
from tests.train_stage import COMMON, ready_to_train, trained, weights

TWO = TrainSettings(ranks=2, nodes=2, zero=2, device="cpu")
# As `caspo stage`, but it shows the error's class.
STAGE = """
import sys
from caspo.api.training import run_stage
run_stage("train", sys.argv[1], sys.argv[2], sys.argv[3:], 1, None)
"""


@pytest.fixture
def port(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        number = free.getsockname()[1]
    monkeypatch.setenv("PET_MASTER_ADDR", "127.0.0.1")
    monkeypatch.setenv("PET_MASTER_PORT", str(number))
    return number


@pytest.fixture
def on_two_nodes(tmp_path, port, shimmed):
    def train(recipe, out, overrides, signals=("", "")):
        """Each node's status and output. Each starts with empty disks."""
        started = []
        for number in (0, 1):
            disk = tmp_path / f"node-{number}"
            shutil.rmtree(disk, ignore_errors=True)
            disk.mkdir()
            own = {"PET_NODE_RANK": number, "TMPDIR": disk, "CASPO_CACHE": disk, "SIGNAL_AFTER": signals[number]}
            command = [sys.executable, "-c", STAGE, recipe, out, *overrides, "train.nodes=2"]
            environment = os.environ | {key: str(value) for key, value in own.items()}
            started.append(subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True))
        try:
            outputs = [each.communicate(timeout=200)[1] for each in started]  # only once the ranks have gone too
        finally:
            for each in started:
                each.kill()
        return [each.returncode for each in started], outputs

    return train


def assert_same(resumed, unbroken):
    assert resumed.stats["log"] == unbroken.stats["log"]
    torch.testing.assert_close(weights(resumed), weights(unbroken), atol=0, rtol=0)


def test_two_nodes_of_which_one_is_drained_and_then_killed_end_as_two_ranks_on_one(tmp_path, model, on_two_nodes):
    """The last attempt would choose ZeRO-2 by itself, but goes on with the stage of its checkpoint."""
    overrides = ["train.ranks=2", "train.pack_tokens=30", "train.zero=3", "train.epochs=3"]
    run = ready_to_train(tmp_path / "broken", model, *overrides)
    given = [f"model={model}", *COMMON, *overrides]

    statuses, outputs = on_two_nodes("smoke", run.uri, given, ["", f"2:{signal.SIGTERM}"])
    assert statuses == [143, 143], outputs

    statuses, outputs = on_two_nodes("smoke", run.uri, [*given, "train.checkpoint_minutes=0"], ["", "4:9"])
    assert statuses == [1, -9] and "resuming after update 2" in outputs[0], outputs
    assert "CrashError: Training rank 0 lost contact" in outputs[0].splitlines()[-1]
    assert not run.store.find("round-1/train")

    statuses, outputs = on_two_nodes("smoke", run.uri, [*given, "train.zero=auto"])
    assert statuses == [0, 0] and "resuming after update 3" in outputs[0], outputs
    for number in (0, 1):
        fetched = [path.name for path in (tmp_path / f"node-{number}").rglob("*zero_pp_rank_*")]
        assert fetched and all(f"zero_pp_rank_{number}_" in name for name in fetched)
    assert_same(run.store.require("round-1/train"), trained(tmp_path / "unbroken", model, *overrides))
    assert not run.store.backend.keys("checkpoints")


@pytest.mark.long
def test_ppo_on_two_nodes_of_which_the_first_is_drained_ends_as_on_one(tmp_path, caspo, loop_recipe, on_two_nodes):
    short = ["sft.problems=0", "data.per_round=4", "generate.max_tokens=8", "evaluate.max_tokens=8"]
    overrides = ["method=ppo", "rounds=1", "train.batch_size=16", "train.ranks=2", "train.zero=2", *short]
    status, _, error = caspo("run", loop_recipe, "--out", tmp_path / "one", *sets(*overrides))
    assert status == 0, error
    for stage in ("prepare", "round-0"):
        shutil.copytree(tmp_path / "one" / stage, tmp_path / "two" / stage)

    statuses, outputs = on_two_nodes(loop_recipe, tmp_path / "two", overrides, [f"1:{signal.SIGTERM}", ""])
    assert statuses == [143, 143], outputs
    statuses, outputs = on_two_nodes(loop_recipe, tmp_path / "two", overrides)
    assert statuses == [0, 0] and "resuming after update 1" in outputs[0], outputs
    one, two = (Run.open(str(tmp_path / name)).store.require("round-1/train") for name in ("one", "two"))
    assert len(one.stats["log"]) == 2
    assert_same(two, one)


@pytest.mark.parametrize("number", [0, 1])
def test_a_node_that_waits_ends_at_once_on_sigterm(port, monkeypatch, number):
    monkeypatch.setenv("PET_NODE_RANK", str(number))
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGTERM]).start()
    started = time.monotonic()
    with pytest.raises(SystemExit, match="143"):
        on_ranks(TWO, print)
    assert time.monotonic() - started < 5


def test_a_node_that_waits_ends_when_the_stage_is_finished_or_nobody_comes(port, monkeypatch):
    monkeypatch.setenv("PET_NODE_RANK", "1")
    monkeypatch.setattr(nodes, "LOOK_AT_THE_RUN_SECONDS", 0)
    monkeypatch.setattr(nodes, "PATIENCE", timedelta(seconds=0.5))
    assert on_ranks(TWO, print, finished=lambda: True) is None
    with pytest.raises(CrashError, match="did not all reach"):
        on_ranks(TWO, print)


def test_a_node_that_finds_the_stage_finished_just_ends(tmp_path, model, port, monkeypatch):
    done = trained(tmp_path, model)
    monkeypatch.setenv("PET_NODE_RANK", "1")
    run = ready_to_train(tmp_path, model, "train.ranks=2", "train.nodes=2", "train.zero=2")
    run_stage(run, "train", 1)
    assert run.store.require("round-1/train").manifest == done.manifest
    assert not list(Path(run.uri).glob("logs/*training*"))


def wait_as(node, stop=None):
    meeting = Meeting(node)
    meeting.wait_for_all(stop or threading.Event(), lambda: False)
    return meeting


def test_sigterm_to_one_waiting_node_ends_the_others_that_wait(port):
    stop = threading.Event()
    with ThreadPoolExecutor() as pool:
        waiting = [pool.submit(wait_as, Node(0, 3, port=port)), pool.submit(wait_as, Node(1, 3, port=port), stop)]
        time.sleep(0.5)
        stop.set()
    assert [each.exception().code for each in waiting] == [143, 143]


def test_nodes_meet_once_the_firsts_name_resolves_and_one_that_falls_silent_is_noticed(port, monkeypatch):
    resolve, tries = socket.getaddrinfo, []

    def late(*arguments):
        tries.append(arguments)
        if len(tries) < 4:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return resolve(*arguments)

    monkeypatch.setattr(socket, "getaddrinfo", late)
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(wait_as, [Node(number, 2, port=port) for number in (0, 1)])
    monkeypatch.setattr(nodes, "SILENCE", timedelta(seconds=0.1))
    for _ in range(3):
        time.sleep(0.15)
        assert not second.lost_node() and not first.lost_node()
    time.sleep(0.15)
    assert "lost contact with node 1" in str(first.lost_node())
    del first
    assert "lost contact with node 0" in str(second.lost_node())


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"PET_NODE_RANK": ""}, "train.nodes is 2, but this node lacks PET_NODE_RANK"),
        ({"PET_NODE_RANK": "2"}, "give 0 to 1"),
        ({"PET_NODE_RANK": "0", "PET_MASTER_PORT": "http"}, "Give a port"),
    ],
)
def test_a_node_without_its_place_is_bad_input(port, monkeypatch, variables, message):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(CaspoError, match=message) as caught:
        on_ranks(TWO, print)
    assert caught.type is CaspoError
