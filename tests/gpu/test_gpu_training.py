"""The train stage on CUDA, plain and under ZeRO over NCCL, against float32 on the CPU."""

import os
from pathlib import Path

import pytest
import torch

from tests.families import make_family
from tests.tiny import make_model
from tests.train_stage import column, logits, trained

CUDA = ["train.device=cuda", "train.pack_tokens=30"]
RANKS = f"train.ranks={min(torch.cuda.device_count(), 2)}"


@pytest.fixture(autouse=True)
def as_a_large_model(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1] / "distributed/shim"), prepend=os.pathsep)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return make_model(tmp_path_factory.mktemp("model"), "qwen2", tie_word_embeddings=True)


@pytest.mark.parametrize(
    ("shared", "own"),
    [
        ([], []),
        ([], [RANKS, "train.zero=2"]),
        ([], [RANKS, "train.zero=3", "train.gradient_checkpointing=true"]),
        (["train.lora.rank=4"], [RANKS, "train.zero=3", "train.offload=true"]),
    ],
)
def test_float32_matches_the_cpu(tmp_path, model, shared, own):
    cpu, cuda = trained(tmp_path / "cpu", model, *shared), trained(tmp_path / "cuda", model, *shared, *CUDA, *own)
    for key in ("loss", "gradient_norm", "margin"):
        assert column(cuda, key) == pytest.approx(column(cpu, key), rel=1e-3, abs=1e-4)
    assert (logits(cpu.fetch()) - logits(model)).abs().max() > 0.1
    torch.testing.assert_close(logits(cuda.fetch()), logits(cpu.fetch()), atol=2e-3, rtol=0)


@pytest.mark.parametrize(
    "own",
    [
        ["train.precision=bf16"],
        ["train.precision=bf16", RANKS, "train.zero=3"],
        ["train.precision=fp16", RANKS, "train.zero=2"],
    ],
)
def test_half_precision_follows_float32(tmp_path, model, own):
    cpu, half = trained(tmp_path / "cpu", model), trained(tmp_path / "half", model, *CUDA, *own)
    assert column(half, "dpo_loss")[0] == pytest.approx(0.6931, abs=1e-3)
    for key in ("loss", "gradient_norm"):
        assert column(half, key) == pytest.approx(column(cpu, key), rel=0.05)


@pytest.mark.parametrize("family", ["Qwen2", "Gemma 2", "Qwen3.5", "gpt-oss"])
def test_an_adapter_on_frozen_bfloat16_weights_follows_float32_on_either_path(tmp_path, family):
    model, lora = make_family(tmp_path / "model", family, initializer_range=0.05), "train.lora.rank=4"
    cpu, half = (
        trained(tmp_path / "cpu", model, lora),
        trained(tmp_path / "half", model, lora, *CUDA, "train.precision=bf16"),
    )
    for key in ("loss", "gradient_norm"):
        assert column(half, key) == pytest.approx(column(cpu, key), rel=0.1)
