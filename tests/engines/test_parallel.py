"""Tensor and data parallelism, with processes for GPUs. `run` leaves these out unless they are named."""

import pytest

from caspo.core.errors import CaspoError
from caspo.engines.protocol import Request
from tests.engines.reference import assert_exact
from tests.engines.servers import Opened, descendants, listening, running

pytestmark = pytest.mark.only("sglang", "vllm")


def test_two_replicas_of_two_ranks(codec, settings, monkeypatch):
    monkeypatch.setenv("SGLANG_CPU_OMP_THREADS_BIND", "0|1")
    monkeypatch.setenv("VLLM_CPU_OMP_THREADS_BIND", "nobind")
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
