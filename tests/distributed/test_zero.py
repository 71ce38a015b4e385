"""Two real DeepSpeed ranks on the CPU, through the train stage."""

import json

import pytest
import torch
from safetensors.torch import load_file

from caspo.runs.run import Run
from tests.families import make_family
from tests.loop import sets
from tests.online import assert_samples_from_the_latest_weights
from tests.tiny import make_model
from tests.train_stage import COMMON, column, logits, ready_to_train, trained, weights

TWO = ["train.ranks=2", "train.pack_tokens=30"]


@pytest.mark.parametrize(
    ("shared", "zero"),
    [
        ([], []),
        ([], ["train.zero=3", "train.gradient_checkpointing=true"]),
        ([], ["train.zero=2", "train.offload=true"]),
        (["train.lora.rank=4"], ["train.zero=3", "train.offload=true"]),
    ],
)
def test_two_ranks_with_accumulation_match_one_plain_full_batch(tmp_path, shimmed, model, shared, zero):
    plain, spread = trained(tmp_path / "plain", model, *shared), trained(tmp_path / "zero", model, *shared, *TWO, *zero)
    for key in ("loss", "gradient_norm", "margin"):
        assert column(spread, key) == pytest.approx(column(plain, key), rel=1e-3, abs=1e-4)
    assert (logits(plain.fetch()) - logits(model)).abs().max() > 0.1
    torch.testing.assert_close(logits(spread.fetch()), logits(plain.fetch()), atol=2e-3, rtol=0)


@pytest.mark.parametrize(
    ("family", "shared"),
    [("Qwen3-Next", ["train.lora.rank=4"]), ("Qwen3.5", ["train.gradient_checkpointing=true"])],
)
def test_ranks_stay_in_step_with_experts_recurrent_layers_and_a_vision_tower(tmp_path, shimmed, family, shared):
    model = make_family(tmp_path / "model", family)
    plain = trained(tmp_path / "plain", model, *shared)
    spread = trained(tmp_path / "zero", model, *shared, *TWO, "train.zero=3")
    for key in ("loss", "gradient_norm", "margin"):
        assert column(spread, key) == pytest.approx(column(plain, key), rel=1e-3, abs=1e-4)
    torch.testing.assert_close(logits(spread.fetch(), "float32"), logits(plain.fetch(), "float32"), atol=5e-3, rtol=0)


@pytest.mark.parametrize(("precision", "zero"), [("bf16", 3), ("fp16", 2)])
def test_half_precision_follows_float32(tmp_path, shimmed, precision, zero):
    model = make_model(tmp_path / "untied", "qwen2", tie_word_embeddings=False)
    plain = trained(tmp_path / "plain", model)
    half = trained(tmp_path / "half", model, *TWO, f"train.zero={zero}", f"train.precision={precision}")
    assert column(half, "dpo_loss")[0] == pytest.approx(0.6931, abs=1e-3)
    for key in ("loss", "gradient_norm"):
        assert column(half, key) == pytest.approx(column(plain, key), rel=0.05)
    assert {tensor.dtype for tensor in weights(half).values()} == {torch.float32}


@pytest.mark.parametrize("zero", [["train.zero=2"], ["train.zero=3", "train.offload=true"]])
def test_updates_too_small_for_bf16_are_saved_on_top_of_the_exact_starting_weights(tmp_path, shimmed, model, zero):
    """So the next round, which starts from what is saved, loses nothing either."""
    start, slow = load_file(model / "model.safetensors"), "train.learning_rate=5e-7"

    def update(artifact):
        return torch.cat([(weight - start[name]).flatten() for name, weight in sorted(weights(artifact).items())])

    plain = update(trained(tmp_path / "plain", model, slow))
    half = update(trained(tmp_path / "half", model, slow, *TWO, *zero, "train.precision=bf16"))
    assert (half - plain).norm() < 0.25 * plain.norm()


def test_a_ranks_error_reaches_the_user_as_one_message(tmp_path, caspo):
    model = make_model(tmp_path / "model", quantization_config={"quant_method": "gptq", "bits": 4})
    run = ready_to_train(tmp_path / "out", model)
    status, _, error = caspo(
        "stage",
        "train",
        "smoke",
        "--round",
        1,
        "--out",
        run.uri,
        *sets(f"model={model}", *COMMON, *TWO, "train.zero=2"),
    )
    assert status == 2 and "such weights cannot be trained" in error


def test_an_online_baseline_runs_on_two_ranks(tmp_path, caspo, loop_recipe):
    short = ["sft.problems=0", "data.per_round=4", "generate.max_tokens=8", "evaluate.max_tokens=8"]
    settings = sets("method=grpo", "rounds=1", "train.batch_size=16", "train.ranks=2", "train.zero=2", *short)
    status, _, error = caspo("run", loop_recipe, "--out", tmp_path, *settings)
    assert status == 0, error
    log = Run.open(str(tmp_path)).store.require("round-1/train").stats["log"]
    assert len(log) == 2 and all(8 * 8 < entry["generated_tokens"] <= 16 * 8 for entry in log)


def test_each_ranks_engine_has_the_weights_that_the_first_wrote(tmp_path, model):
    assert_samples_from_the_latest_weights(model, tmp_path, "train.ranks=2", "train.lora.rank=4")


def test_the_whole_loop_runs_with_two_ranks_the_warm_up_included(tmp_path, caspo, loop_recipe):
    status, _, error = caspo(
        "run", loop_recipe, "--out", tmp_path / "out", *sets("rounds=1", "train.ranks=2", "train.zero=3")
    )
    assert status == 0, error
    first, second = json.loads((tmp_path / "out/summary.json").read_text())["rounds"]
    assert first["validation"]["boxed"] > 0.5 and second["pairs"]["wrong"] > 0
