"""A real sleep and wake, with whichever of SGLang and vLLM is installed."""

import asyncio
import importlib.util

import pytest
import torch

from caspo.engines.factory import open_engine
from caspo.engines.keeping import keeping_engines, make_room
from caspo.engines.protocol import Request
from caspo.models.codec import Codec
from caspo.recipe.engine import EngineSettings
from caspo.training.memory import GB, SLEEPING_SERVER
from tests.online import assert_samples_from_the_latest_weights
from tests.tiny import make_model

pytestmark = pytest.mark.skipif(not any(map(importlib.util.find_spec, ["sglang", "vllm"])), reason="needs a server")
FOR_THE_KERNELS = {"hidden_size": 256, "initializer_range": 0.05}  # they take no head narrower than 64


def entropies(codec):
    async def stage():
        async with open_engine(codec, EngineSettings(max_in_flight=8)) as engine:
            return (await engine.generate(Request(list(range(70, 90)), 8))).trace.entropies

    return asyncio.run(stage())


def test_a_sleeping_server_frees_the_card_and_wakes_with_other_weights(tmp_path, capfd):
    first, second = (Codec(make_model(tmp_path / str(seed), seed=seed, **FOR_THE_KERNELS)) for seed in (0, 1))
    free = torch.cuda.mem_get_info()[0]
    with keeping_engines():
        fresh = entropies(first)
        make_room()
        kept = free - torch.cuda.mem_get_info()[0]
        assert entropies(second) != fresh
        assert entropies(first) == pytest.approx(fresh, abs=1e-3)
    assert capfd.readouterr().err.count("Starting ") == 1
    print(f"A sleeping server keeps {kept / GB:.1f} GB")
    assert kept < SLEEPING_SERVER


def test_an_online_baseline_samples_on_a_server_beside_zero_3(tmp_path):
    start = make_model(tmp_path / "start", **FOR_THE_KERNELS)
    on_the_card = ["train.device=cuda", "train.precision=bf16", "train.zero=3", "engine.kind=auto"]
    assert_samples_from_the_latest_weights(start, tmp_path, *on_the_card, tolerance=0.1)
