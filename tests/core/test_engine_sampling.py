"""Which engine an online baseline samples through. tests/online.py checks what it samples."""

import pytest
import torch

from caspo.core.progress import listening
from caspo.engines import factory, process, served
from caspo.recipe.engine import EngineSettings
from caspo.recipe.load import load_recipe
from caspo.training import online, room

SLEEPS = {"options": {"enable-memory-saver": True}}


@pytest.mark.parametrize(
    ("settings", "installed", "device", "expected"),
    [
        ({"kind": "sglang"}, True, "cuda", "sglang"),
        ({"kind": "sglang"}, False, "cuda", None),
        ({"kind": "vllm", "options": {"enable_sleep_mode": False}}, True, "cuda", None),
        ({"kind": "sglang", "url": "http://127.0.0.1:1"}, True, "cuda", None),
        ({"kind": "transformers"}, True, "cuda", None),
        ({"kind": "sglang"}, True, "cpu", "transformers"),
        ({"kind": "sglang", **SLEEPS}, True, "cpu", "sglang"),
        ({"kind": "sglang", **SLEEPS}, True, "mps", None),
    ],
)
def test_a_server_samples_only_if_it_is_installed_and_can_sleep(
    settings, installed, device, expected, tiny_codec, monkeypatch
):
    monkeypatch.setattr(factory, "_is_installed", lambda kind: installed)
    monkeypatch.setattr("caspo.models.devices.pick_device", torch.device)
    engine = factory.engine_beside_training(EngineSettings(data_parallel=4, **settings), tiny_codec, device)
    assert (engine and engine.kind) == expected
    assert not engine or (engine.device, engine.data_parallel, engine.url) == (device, 1, None)


@pytest.mark.parametrize(("memory", "wanted", "engine"), [(8e9, True, True), (1e9, True, False), (8e9, False, False)])
def test_without_room_the_model_in_training_samples_and_that_is_said(memory, wanted, engine, tiny_codec, monkeypatch):
    monkeypatch.setattr(room, "rank_memory", lambda *_: memory)
    recipe, said = load_recipe("smoke", ["method=grpo", "train.device=cpu", f"train.engine_sampling={wanted}"]), []
    with listening(said.append), online._way_to_sample(tiny_codec, recipe, recipe.train, 100) as (held, sampler):
        assert bool(sampler) == bool(held.engine_width) == engine
    assert any("may not fit" in line for line in said) == (wanted and not engine)


def test_a_ranks_server_gets_its_gpu_and_none_of_its_group(monkeypatch):
    for name, value in {"device_count": 4, "is_initialized": True, "current_device": 2}.items():
        monkeypatch.setattr(torch.cuda, name, lambda value=value: value)
    of_the_group = {"RANK", "LOCAL_RANK", "WORLD_SIZE", "MASTER_PORT", "TORCHELASTIC_USE_AGENT_STORE"}
    for name in of_the_group:
        monkeypatch.setenv(name, "2")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,5,6,7")
    assert served.share_devices(EngineSettings(device="cuda")) == [{"CUDA_VISIBLE_DEVICES": "6"}]
    assert not of_the_group & process._inherited().keys()
