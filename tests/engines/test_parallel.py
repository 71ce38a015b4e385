"""Tensor and data parallelism, with processes for GPUs. `run` leaves these out unless they are named."""

import asyncio

import pytest

from caspo.core.errors import CaspoError
from caspo.engines.factory import open_engine
from caspo.engines.keeping import keeping_engines
from caspo.engines.protocol import Request
from caspo.models.codec import Codec
from tests.engines.reference import assert_exact
from tests.engines.servers import Opened, descendants, listening, running, sleeping
from tests.engines.tiny import make_model

pytestmark = pytest.mark.only("sglang", "vllm")


@pytest.fixture(autouse=True)
def few_cores(monkeypatch):
    monkeypatch.setenv("SGLANG_CPU_OMP_THREADS_BIND", "0|1")
    monkeypatch.setenv("VLLM_CPU_OMP_THREADS_BIND", "nobind")


@pytest.mark.parametrize("kind", ["tensor_parallel", "data_parallel"])
def test_every_rank_and_replica_wakes_with_the_new_weights(codec, settings, tmp_path, capsys, kind):
    requests = [Request(codec.encode(f"{index} and so on"), 3) for index in range(6)]

    async def answers(model):
        async with open_engine(model, sleeping(settings).model_copy(update={kind: 2})) as engine:
            return await asyncio.gather(*map(engine.generate, requests))

    with keeping_engines():
        for model in (codec, Codec(make_model(tmp_path, nudge=0.1))):
            for request, completion in zip(requests, asyncio.run(answers(model)), strict=True):
                assert_exact(model.folder, request, completion)
    assert capsys.readouterr().err.count("Starting") == 1


def test_two_replicas_of_two_ranks(codec, settings):
    requests = [Request(codec.encode(f"{index} and so on " * 11), 3, index % 2, seed=index) for index in range(6)]
    before = descendants()
    with Opened(codec, settings.model_copy(update={"tensor_parallel": 2, "data_parallel": 2})) as generate:
        ours = descendants() - before
        assert listening(ours) == {"127.0.0.1"}
        for request, completion in zip(requests, generate(*requests), strict=True):
            assert_exact(codec.folder, request, completion)
            assert generate(Request(request.prompt_ids + completion.trace.token_ids, 1)).cached_tokens >= 128

        # Only the second replica's own requests can tell that it has gone.
        keeper = max((each for each in running(ours) if "caspo.engines.keeper" in each.cmdline()), key=lambda p: p.pid)
        keeper.children()[0].kill()
        with pytest.raises(CaspoError, match="ended with status 137"):
            generate(*requests)
    assert not running(ours)
