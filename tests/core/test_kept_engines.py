"""When a run loads and frees its models. tests/engines/test_keeping.py has the servers' sleep."""

import json
import shutil
from pathlib import Path

import pytest

from caspo.engines import sglang, vllm
from caspo.engines.embedded import EmbeddedEngine
from caspo.engines.kept_servers import network_of
from caspo.models.codec import Codec
from caspo.recipe.engine import EngineSettings
from caspo.recipe.load import load_recipe
from caspo.runs.history import best_round
from caspo.runs.run import Run
from caspo.stages import sequence, train
from caspo.store.artifacts import Store

SMALL = ["shards=2", "data.per_round=4", "evaluate.strategies=greedy"]


@pytest.fixture
def events(monkeypatch):
    """The stage whose model each engine loads, and each closing and training."""
    found, create, close, on_ranks = [], EmbeddedEngine.__init__, EmbeddedEngine.close, train.on_ranks

    def created(engine, codec, settings):
        found.append(codec.folder.parent.parent.name if codec.folder.parent.name == "train" else "round-0")
        create(engine, codec, settings)

    monkeypatch.setattr(EmbeddedEngine, "__init__", created)
    monkeypatch.setattr(EmbeddedEngine, "close", lambda engine: (found.append("close"), close(engine)))
    monkeypatch.setattr(train, "on_ranks", lambda *given, **more: (found.append("train"), on_ranks(*given, **more)))
    return found


def test_a_model_is_loaded_once_for_its_round_and_never_beside_the_trainer(finished, loop_recipe, warmed, events):
    run = Run(load_recipe(str(loop_recipe)), Store(str(warmed)))
    sequence.run_all(run)
    tested = {0: ["round-0"], 1: ["round-1", "close", "round-0"], 2: ["round-0"]}[best_round(run).number]
    learning = ["round-0", "close", "train", "round-1", "close", "train", "round-2", "close"]
    assert events == [*learning, *tested, "close"]


def test_a_kept_engine_writes_the_same_files_as_one_for_each_stage(finished, loop_recipe, warmed, tmp_path):
    """A resumed run has a fresh engine where an unbroken one has a kept one."""
    recipe = load_recipe(str(loop_recipe), [*SMALL, "rounds=1", "critic.kind=rollout", "critic.rollouts=2"])
    kept, fresh = (Run(recipe, Store(str(out))) for out in (warmed, shutil.copytree(warmed, tmp_path / "fresh")))
    sequence.run_all(kept)
    sequence.learn(fresh)
    sequence.conclude(fresh)
    files = [{each.path: each.manifest.files for each in run.store.artifacts()} for run in (kept, fresh)]
    assert files[0] == files[1] and "round-1/critique/shard-1" in files[0]


BESIDE = """
from caspo.critics.critic import OwnModel
from caspo.critics.text import TextCritic
from caspo.stages import train

class Mine(TextCritic):
    def own_model(self):
        return OwnModel(self.recipe.model)

    def loaded(self):
        train.events.append("own model")
        return super().loaded()

    def label(self, problem, steps, finished):
        return ["wrong"]
"""


def test_a_critics_own_model_is_never_loaded_beside_the_policy(loop_recipe, warmed, tmp_path, events, monkeypatch):
    (tmp_path / "own.py").write_text(BESIDE)
    monkeypatch.setattr(train, "events", events, raising=False)
    overrides = [*SMALL, "rounds=1", f"critic.kind={tmp_path}/own.py:Mine", "critic.rollouts=1"]
    sequence.run_all(Run(load_recipe(str(loop_recipe), overrides), Store(str(warmed))), validation_only=True)
    before = [events[at - 1] for at, event in enumerate(events) if event == "own model"]
    assert len(before) >= 2 and set(before) <= {"close", "own model"}


def test_a_trained_model_fits_the_server_of_its_start_and_another_network_does_not(finished, tmp_path):
    start = shutil.copytree(finished.recipe.model, tmp_path / "start")
    config = json.loads((start / "config.json").read_text())
    del config["attention_bias"], config["dtype"]  # as an older version of transformers would have written it
    (start / "config.json").write_text(json.dumps(config | {"torch_dtype": "bfloat16"}))
    trained = network_of(Codec(Path(finished.model(2))))
    assert network_of(Codec(start)) == trained
    (start / "config.json").write_text(json.dumps(config | {"rms_norm_eps": 0.1}))
    assert network_of(Codec(start)) != trained


def test_compiled_kernels_go_to_the_cache_unless_the_user_names_a_place(tiny_codec, tmp_path, monkeypatch):
    monkeypatch.setenv("CASPO_CACHE", str(tmp_path))
    monkeypatch.setenv("VLLM_CACHE_ROOT", "elsewhere")
    monkeypatch.delenv("SGLANG_CACHE_DIR", raising=False)
    ours, theirs = (each.launch(tiny_codec, EngineSettings(), tmp_path) for each in (sglang.SGLang, vllm.VLLM))
    assert Path(ours.environment["SGLANG_CACHE_DIR"]).is_relative_to(tmp_path)
    assert "VLLM_CACHE_ROOT" not in theirs.environment


def test_sglangs_memory_saver_finds_cudas_runtime_and_no_expandable_segments(tiny_codec, tmp_path, monkeypatch):
    about, library = tmp_path / "nvidia_cuda_runtime-13.2.dist-info", tmp_path / "nvidia/cu13/lib/libcudart.so.13"
    about.mkdir()
    library.parent.mkdir(parents=True)
    library.touch()
    (about / "METADATA").write_text("Name: nvidia-cuda-runtime\nVersion: 13.2")
    (about / "RECORD").write_text(f"{library.relative_to(tmp_path)},,\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("LD_LIBRARY_PATH", "/driver")
    monkeypatch.setenv("PYTORCH_CUDA_ALLOC_CONF", "expandable_segments:True,max_split_size_mb:64")
    environment = sglang.SGLang.launch(
        tiny_codec, EngineSettings(options={"enable_memory_saver": True}), tmp_path
    ).environment
    assert environment["LD_LIBRARY_PATH"] == f"{library.parent}:/driver"
    assert environment["PYTORCH_CUDA_ALLOC_CONF"] == "expandable_segments:False,max_split_size_mb:64"
