"""The parts of the SGLang and vLLM clients that need neither. tests/engines runs them against the real servers."""

import asyncio
import os
import random
import re
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest
import torch

from caspo.core.errors import CaspoError
from caspo.engines import process, served, sglang, vllm, vllm_plugin
from caspo.engines.endpoint import Endpoint
from caspo.engines.measure import measure
from caspo.engines.protocol import Request
from caspo.engines.routing import Router
from caspo.models.codec import Codec
from caspo.models.marks import UNKNOWN, served_mark, weights_mark
from caspo.recipe.engine import EngineSettings
from tests.engines.tiny import make_model


@pytest.fixture(scope="module")
def codec(tmp_path_factory):
    return Codec(make_model(tmp_path_factory.mktemp("model")))


def open_and_close(module, codec, **settings):
    async def run():
        async with module.serve(codec, EngineSettings(**settings)) as engine:
            await engine.generate(Request([1], 1))

    asyncio.run(run())


@pytest.mark.parametrize("module", [sglang, vllm])
def test_a_missing_engine_names_its_extra(module, codec, monkeypatch):
    package = module.__name__.rpartition(".")[2]
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(CaspoError, match=rf"pip install '\.\[{package}\]'"):
        open_and_close(module, codec, device="cpu")


@pytest.mark.parametrize(
    ("module", "options", "message"),
    [
        (sglang, {"speculative_algorithm": "EAGLE"}, "Speculative decoding.*speculative_algorithm"),
        (vllm, {"--speculative-config": {"method": "ngram"}}, "Speculative decoding.*speculative_config"),
        (vllm, {"host": "0.0.0.0"}, "Remove host"),
    ],
)
def test_options_that_break_a_promise_are_refused(module, codec, options, message):
    with pytest.raises(CaspoError, match=message):
        open_and_close(module, codec, options=options)


def test_a_gpu_that_torch_cannot_use_is_not_swapped_for_the_cpu(codec, monkeypatch):
    monkeypatch.setattr(served.shutil, "which", lambda name: f"/usr/bin/{name}")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    with pytest.raises(CaspoError, match="driver R580"):
        open_and_close(sglang, codec)


def test_each_replica_gets_gpus_of_its_own(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 4)
    settings = EngineSettings(device="cuda", tensor_parallel=2, data_parallel=2)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    assert [each["CUDA_VISIBLE_DEVICES"] for each in served.share_devices(settings)] == ["0,1", "2,3"]
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "7,5,3,1")
    assert [each["CUDA_VISIBLE_DEVICES"] for each in served.share_devices(settings)] == ["7,5", "3,1"]
    with pytest.raises(CaspoError, match="needs 6 GPUs and there are 4"):
        served.share_devices(settings.model_copy(update={"data_parallel": 3}))


def test_problems_spread_over_replicas_and_their_steps_follow_them():
    chance, router = random.Random(0), Router(4, slack=4)
    template = chance.choices(range(999), k=40)
    prompts = [template + chance.choices(range(999), k=chance.randrange(30, 90)) for _ in range(200)]
    with ExitStack() as in_flight:
        homes = [in_flight.enter_context(router.route(prompt)) for prompt in prompts]
        assert router.loads == [50] * 4
    for prompt, home in zip(prompts, homes, strict=True):
        with router.route([*prompt, *range(25)]) as replica:
            assert replica == home
    with ExitStack() as in_flight:
        for _ in range(100):  # one popular prompt does not leave the others idle
            in_flight.enter_context(router.route(prompts[0]))
        assert max(router.loads) - min(router.loads) <= router.slack + 1


def test_the_mark_follows_the_weights_and_not_their_folder(tmp_path):
    weights = bytearray(random.Random(0).randbytes(20_000_000))
    marks = []
    for name in ("original", "copy", "trained"):
        if name == "trained":  # a small update changes few bytes, and only of some tensors
            for index in range(15_000_000, 15_200_000, 1000):
                weights[index] ^= 1
        (tmp_path / name).mkdir()
        (tmp_path / name / "model.safetensors").write_bytes(weights)
        marks.append(weights_mark(tmp_path / name))
    assert UNKNOWN != marks[0] == marks[1] != marks[2]
    assert served_mark(str(tmp_path / "copy"), None) == marks[0]
    assert served_mark(str(tmp_path), None) == served_mark("s3://bucket/a/model", None) == UNKNOWN


def test_the_ids_that_carry_entropy_through_vllm_never_collide():
    pairs = torch.tensor([(chosen, other) for chosen in range(14) for other in range(14) if chosen != other])
    logits = torch.zeros(len(pairs), 14).scatter_(1, pairs[:, 1:], 1.0)
    table = type("Table", (), {"logprob_token_ids": torch.zeros(len(pairs), 8).long(), "logprobs": logits[:, :8] * 0})
    wanted, marks = torch.ones(len(pairs)).bool().numpy(), (2**22 + 1, vllm_plugin.WEIGHTS_OFFSET + 2**23 - 1)
    vllm_plugin._overwrite(table, wanted, measure(logits), torch.zeros(len(pairs)), pairs[:, 0], marks)
    assert torch.equal(table.logprob_token_ids[:, :2], pairs)
    assert {len(set(row[:6])) for row in table.logprob_token_ids.tolist()} == {6}
    assert set(table.logprobs[:, 5].tolist()) == {vllm_plugin.WEIGHTS_OFFSET + 2**23 - 1}


STUBBORN = """
import os, signal, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
if not os.fork():
    print("worker", os.getpid(), flush=True)
time.sleep(600)
"""
OWNER = """
import sys, time
from caspo.engines import process
from caspo.engines.endpoint import Endpoint
with process.start("Server", lambda _: process.Launch(["stand_in"], {}, {}, "/"), {}) as server:
    while "\\n" not in server.log.read_text():
        time.sleep(0.01)
    print(server.log.read_text().split()[1], flush=True)
    sys.stdin.read()
"""


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("killed", [False, True])
def test_no_worker_outlives_the_process_that_started_it(tmp_path, killed):
    (tmp_path / "stand_in.py").write_text(STUBBORN)
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "TMPDIR": str(tmp_path)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", OWNER], env=environment, **pipes) as owner:
        worker = int(owner.stdout.readline())
        assert not gone(worker)
        if killed:
            owner.send_signal(signal.SIGKILL)
    for _ in range(600 * killed):  # an orderly exit has waited for it
        if not gone(worker):
            time.sleep(0.05)
    assert gone(worker)


def test_a_server_that_fails_to_start_is_quoted(tmp_path):
    (tmp_path / "stand_in.py").write_text("print('noise\\n' * 99); raise MemoryError('no room for the weights')")
    launch = process.Launch(["stand_in"], {}, {"PYTHONPATH": str(tmp_path)}, "/")
    with process.start("Server", lambda _: launch, {}) as server, pytest.raises(CaspoError) as caught:
        asyncio.run(server.ready())
    assert "status 1:\nMemoryError: no room for the weights" in str(caught.value)
    log = Path(re.search(r"log is (\S+)\.", str(caught.value))[1])
    assert "noise" in log.read_text()
    log.unlink()


def test_a_server_that_dies_under_a_request_is_not_waited_for(tmp_path):
    (tmp_path / "stand_in.py").write_text(
        "import socket, sys, yaml\n"
        "listener = socket.create_server(('127.0.0.1', yaml.safe_load(open(sys.argv[-1]))['port']))\n"
        "listener.accept()\n"
        "raise MemoryError('no room for the batch')"
    )

    async def ask(server):
        options = {"key": "", "key_name": "", "concurrency": 1, "retries": 99, "use_proxy": False}
        async with Endpoint(server.url, watch=server.watch, **options) as endpoint:
            await asyncio.wait_for(endpoint.call("/generate"), 60)

    launch = process.Launch(["stand_in"], {}, {"PYTHONPATH": str(tmp_path)}, "/")
    with process.start("Server", lambda _: launch, {}) as server, pytest.raises(CaspoError) as caught:
        asyncio.run(ask(server))
    assert "no room for the batch" in str(caught.value)
    Path(re.search(r"log is (\S+)\.", str(caught.value))[1]).unlink()
