"""Each family through `solve`, SFT, a round of training and a reload, against its own forward pass."""

import json
import math

import pytest
import torch
from safetensors.torch import load_file

from caspo.core.records import Problem
from caspo.engines.embedded import EmbeddedEngine
from caspo.engines.embedded.table_batch import TableBatch
from caspo.models.codec import Codec
from caspo.recipe.engine import EngineSettings
from caspo.recipe.load import load_recipe
from caspo.store.artifacts import Store
from caspo.training.checkpoints import Checkpoints, State
from caspo.training.scoring import TreeScorer
from caspo.training.sft import IGNORED, example, warm_up
from caspo.training.trainer import Trainer
from tests.embedded import assert_exact, generate, mixed_requests
from tests.families import FAMILIES, FAST, make_family
from tests.online import assert_samples_from_the_latest_weights
from tests.tiny import plain_logprobs, plain_model, random_pairs
from tests.train_stage import COMMON, PAIRS, trained

PROBLEMS = [Problem("a", "Add 3 and 4.", "7", "3 + 4 = 7"), Problem("b", "Why?", "12", "5 + 5 = 10\n10 + 2 = 12")]
CPU = torch.device("cpu")


def recipe_with(*overrides):
    return load_recipe("smoke", [*COMMON, "sft.learning_rate=1e-3", *overrides])


def checkpoints_in(folder, recipe):
    return Checkpoints(Store(str(folder)).job("train", {}), recipe.train)


@torch.no_grad()
def own_scores(model, pairs):
    """[pairs, 3], for the chosen step, the rejected step and the tail."""

    def score(prefix, ids):
        return plain_logprobs(model, prefix, ids)[range(len(ids)), ids]

    rows = []
    for pair in pairs:
        chosen, steps = score(pair.prefix_ids, pair.chosen_ids + pair.tail_ids), len(pair.chosen_ids)
        rows.append([chosen[:steps].sum(), score(pair.prefix_ids, pair.rejected_ids).sum(), chosen[steps:].sum()])
    return torch.tensor(rows)


@torch.no_grad()
def own_sft_loss(model, codec, recipe):
    total = count = 0
    for made in (example(problem, codec, recipe) for problem in PROBLEMS):
        learnt = sum(label != IGNORED for label in made["labels"])
        logits = model(torch.tensor([made["input_ids"]]), use_cache=False).logits[0, -learnt - 1 : -1]
        total += torch.nn.functional.cross_entropy(logits, torch.tensor(made["labels"][-learnt:]), reduction="sum")
        count += learnt
    return float(total / count)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_answers_and_trains_as_its_own_forward_pass_does(family, tmp_path, caspo):
    start, fast = make_family(tmp_path / "start", family), FAMILIES[family][0] == FAST
    codec, own, recipe = Codec(start), plain_model(start, "float32"), recipe_with()

    status, _, error = caspo("solve", "Add 3 and 4.", "--model", start, "--set", "evaluate.max_tokens=4")
    assert status == 0, error
    requests = mixed_requests(6, longest=16)
    for request, completion in zip(requests, generate(codec, requests), strict=True):
        assert_exact(own, request.prompt_ids, completion.trace)
    engine, given = EmbeddedEngine(codec, EngineSettings(device="cpu")), list(range(30, 50))
    assert_exact(own, [5, 6, 7], engine.score([5, 6, 7], given))
    assert isinstance(engine._batch, TableBatch) == fast
    assert fast or engine._batch.runner.bytes_for(10) > 0  # it has kept its cache

    warm = tmp_path / "warm"
    stats = warm_up(start, PROBLEMS, recipe, checkpoints_in(tmp_path, recipe), warm)
    assert stats["loss"] == pytest.approx(own_sft_loss(own, codec, recipe), abs=1e-4)
    warmed = plain_model(warm, "float32")
    assert own_sft_loss(warmed, codec, recipe) < stats["loss"]

    round_ = trained(tmp_path / "run", warm, f"train.batch_size={len(PAIRS)}", "train.pack_tokens=300")
    before, first = own_scores(warmed, PAIRS), round_.stats["log"][0]
    lengths = torch.tensor([len(pair.chosen_ids + pair.tail_ids) for pair in PAIRS])
    likelihood = ((before[:, 0] + before[:, 2]) / lengths).mean().item()
    assert first["loss"] == pytest.approx(math.log(2) - recipe.train.nll_weight * likelihood, abs=1e-3)
    assert first["dpo_loss"] == pytest.approx(math.log(2), abs=1e-4)

    saved = round_.fetch()
    assert own_scores(plain_model(saved, "float32"), PAIRS)[:, 0].sum() > before[:, 0].sum()
    assert load_file(saved / "model.safetensors").keys() == load_file(start / "model.safetensors").keys()
    assert len({str(json.loads((each / "config.json").read_text())["architectures"]) for each in (start, saved)}) == 1

    # With an adapter, and recomputing: both sides of each pair, before and after it is merged.
    pairs, adapted = random_pairs(3), recipe_with("train.lora.rank=2", "train.gradient_checkpointing=true")
    trainer = Trainer(start, pairs, adapted.train, seed=0)
    assert isinstance(trainer.scorer, TreeScorer) == fast
    list(trainer.steps(State(), "train"))
    trainer.save(tmp_path / "merged")
    (packed,) = trainer.scorer.packs(pairs, list(range(len(pairs))), 4096, 1)
    merged = own_scores(plain_model(tmp_path / "merged", "float32"), pairs)
    torch.testing.assert_close(trainer.scorer(trainer.model, packed, CPU), merged[packed.pairs], atol=2e-3, rtol=0)
    assert (merged - own_scores(own, pairs)).abs().max() > 0.01


@pytest.mark.parametrize(
    ("family", "method", "lora"),
    [
        ("Gemma 2", "grpo", "null"),
        ("Gemma 3", "ppo", "null"),
        ("Qwen3.5", "ppo", "{rank: 2}"),
        ("Llama 4", "ppo", "{rank: 2}"),
        ("gpt-oss", "pure-vr", "{rank: 2}"),
        ("Phi-4-mini", "grpo", "null"),
        ("DeepSeek-V3", "grpo", "{rank: 2}"),
    ],
)
def test_the_online_baselines_run_on_either_path(family, method, lora, tmp_path):
    start = make_family(tmp_path / "start", family)
    varied = "generate.temperatures=4"  # some of these random models would repeat one token
    assert_samples_from_the_latest_weights(start, tmp_path, f"method={method}", f"train.lora={lora}", varied)
    assert type(plain_model(tmp_path / "saved", "float32")) is type(plain_model(start, "float32"))


@pytest.mark.parametrize("family", ["Gemma 2", "Qwen3-MoE", "Qwen3.5", "Gemma 4", "gpt-oss", "DeepSeek-V3", "Llama 4"])
def test_half_precision_keeps_the_path_and_follows_float32(family, tmp_path, monkeypatch):
    """Frozen weights are held in bfloat16, as on CUDA."""
    start, losses = make_family(tmp_path, family, initializer_range=0.05), []
    for precision, dtype in (("bf16", torch.bfloat16), ("fp32", torch.float32)):
        monkeypatch.setattr("caspo.models.fast_path._verdicts", {})
        monkeypatch.setattr("caspo.training.trainer.held_dtype", lambda *_, dtype=dtype, **__: dtype)
        trainer = Trainer(
            start, random_pairs(3), recipe_with("train.lora.rank=2", f"train.precision={precision}").train, 0
        )
        assert isinstance(trainer.scorer, TreeScorer) == (FAMILIES[family][0] == FAST)
        assert {weight.dtype for weight in trainer.model.parameters() if weight.requires_grad} == {torch.float32}
        list(trainer.steps(state := State(), "train"))
        losses.append([state.log[0]["loss"], state.log[0]["gradient_norm"]])
    assert losses[0] == pytest.approx(losses[1], rel=0.1)
    engine = EmbeddedEngine(Codec(start), EngineSettings(device="cpu", dtype="bfloat16"))
    assert isinstance(engine._batch, TableBatch) or engine._batch.runner.bytes_for(10) > 0  # it has kept its cache
