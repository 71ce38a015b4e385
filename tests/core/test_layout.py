"""The estimate of training's memory, and what is chosen by it."""

from dataclasses import replace

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from caspo.core.errors import CaspoError
from caspo.models import devices
from caspo.models.codec import model_config
from caspo.recipe import automatic
from caspo.recipe.engine import EngineSettings
from caspo.recipe.load import load_recipe
from caspo.recipe.schema import LoraSettings, TrainSettings
from caspo.training import room
from caspo.training.layout import ROOM, choose_layout, fits, layouts
from caspo.training.memory import GB, OVERHEAD, Demand, Layout, Sampling, Shape
from caspo.training.packing import pack
from caspo.training.scoring import TreeScorer
from caspo.training.weights import load_trainable
from tests.core.test_cli import QWEN_7B
from tests.tiny import make_model, random_pairs

GIB = 2**30
SHAPE = Shape.of(QWEN_7B)


def demand_of(recipe, *overrides):
    recipe = load_recipe(recipe, overrides)
    lora, sampling = automatic.lora(recipe.train, QWEN_7B), Sampling.of(recipe) if recipe.online else None
    return Demand(SHAPE, recipe.train, lora, recipe.train.max_length or recipe.generate.max_tokens, sampling=sampling)


@pytest.mark.parametrize(
    ("recipe", "overrides", "gib", "expected"),
    [
        ("qwen2.5-math-7b", [], 141, Layout(2, False, 4096)),
        ("qwen2.5-math-7b", [], 80, Layout(2, False, 2048)),
        ("qwen2.5-math-7b", ["train.ranks=8"], 48, Layout(3, False, 2048)),
        ("qwen2.5-math-7b", ["train.ranks=8"], 32, Layout(3, True, 4096)),
        ("qwen2.5-math-7b", ["train.ranks=1", "train.lora=auto"], 80, Layout(0, False, 4096)),
        ("qwen2.5-math-7b", ["train.ranks=1", "train.lora=auto"], 32, Layout(0, True, 4096)),
        ("qwen3-8b", [], 80, Layout(2, True, 4096)),
    ],
)
def test_a_7b_model_takes_the_fastest_layout_that_fits(recipe, overrides, gib, expected):
    assert choose_layout(demand_of(recipe, *overrides), gib * GIB) == expected


@settings(derandomize=True)
@given(
    st.sampled_from(["auto", 2, 3]),
    st.sampled_from(["auto", False, True]),
    st.sampled_from(["auto", 100, 9000]),
    st.integers(2, 64),
    st.integers(1, 20000),
    st.floats(0, 200 * GB),
)
def test_a_given_setting_stands_and_the_choice_fits_if_any_does(zero, recompute, tokens, ranks, longest, memory):
    train = TrainSettings(zero=zero, gradient_checkpointing=recompute, pack_tokens=tokens, ranks=ranks)
    demand = Demand(SHAPE, train, None, longest)
    chosen = choose_layout(demand, memory)
    assert zero in ("auto", chosen.zero) and recompute in ("auto", chosen.recompute)
    assert tokens in ("auto", chosen.pack_tokens) and chosen.zero
    assert demand.bytes(chosen) <= max(ROOM * memory, min(map(demand.bytes, layouts(train, on_gpu=True))))


def test_an_architecture_that_cannot_recompute_is_not_made_to():
    assert not choose_layout(demand_of("qwen2.5-math-7b"), 0, can_recompute=False).recompute


def test_several_ranks_cannot_do_without_deepspeed():
    with pytest.raises(CaspoError, match=r"set train\.zero to auto, 2 or 3"):
        load_recipe("demo", ["train.ranks=2", "train.zero=0"])


def test_the_rank_with_the_least_memory_decides(tiny_model, monkeypatch):
    train = TrainSettings(ranks=2, device="cpu")
    assert room.agreed_layout(tiny_model, train, 100) == Layout(2, False, 2048)
    monkeypatch.setattr(room, "gather", lambda own: [own, (1, Layout(3, True, 512))])
    assert room.agreed_layout(tiny_model, train, 100) == Layout(3, True, 512)


def test_a_containers_limit_is_shared_by_its_ranks(tmp_path, monkeypatch):
    (tmp_path / "v2").write_text("max\n")
    (tmp_path / "v1").write_text("8000\n")
    monkeypatch.setattr(devices, "CONTAINER_LIMITS", [tmp_path / name for name in ("v2", "v1", "absent")])
    assert room.rank_memory(torch.device("cpu"), TrainSettings(ranks=4, nodes=2)) == 4000


def test_a_7b_model_cannot_be_trained_in_full_on_one_80_gb_gpu():
    demand = demand_of("qwen2.5-math-7b", "train.ranks=1")
    assert SHAPE.parameters == pytest.approx(7.61e9, rel=0.002)
    assert demand.bytes(choose_layout(demand, 80 * GIB)) > 80 * GIB


def test_frozen_weights_count_two_bytes_each_and_every_expert_counts():
    demand = Demand(SHAPE, TrainSettings(), LoraSettings(), longest=1000)
    assert 15.2 * GB < demand.bytes(Layout(0, True, 1024)) - OVERHEAD < 19 * GB
    qwen3_30b = {"num_hidden_layers": 48, "hidden_size": 2048, "num_attention_heads": 32, "num_key_value_heads": 4}
    experts = {"num_experts": 128, "num_experts_per_tok": 8, "moe_intermediate_size": 768}
    shape = Shape.of(qwen3_30b | experts | {"head_dim": 128, "vocab_size": 151936})
    assert shape.parameters == pytest.approx(30.5e9, rel=0.01)


def test_an_online_baselines_reference_and_value_model_count():
    def needed(*overrides):
        return demand_of("qwen2.5-math-7b", *overrides).bytes(Layout(2, False, 2048))

    grpo = needed("method=grpo")
    assert needed("method=grpo", "train.kl_weight=0.1") - grpo == pytest.approx(2 * SHAPE.parameters)
    assert needed("method=ppo") - grpo >= 16 * SHAPE.parameters


def test_an_engine_has_room_beside_a_7b_model_on_80_gb_but_not_beside_its_adapter_on_24():
    def with_and_without(gib, *overrides):
        plain = demand_of("qwen2.5-math-7b", "method=grpo", *overrides)
        beside = replace(plain, sampling=plain.sampling.through(EngineSettings()))
        assert beside.engine_bytes(beside.sampling) > 2 * SHAPE.parameters
        return fits(beside, gib * GIB), fits(plain, gib * GIB)

    assert with_and_without(80) == (True, True)
    assert with_and_without(24, "train.ranks=1", "train.lora=auto", "train.batch_size=8") == (False, True)


def kept_bytes(folder, train, held, packed):
    """What autograd keeps for the backward pass, each storage once."""
    model, kept = load_trainable(folder, held, train, 0), {}
    scorer = TreeScorer(model)

    def keep(tensor):
        kept[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor

    with (
        torch.autograd.graph.saved_tensors_hooks(keep, lambda tensor: tensor),
        torch.autocast("cpu", torch.bfloat16, enabled=train.precision == "bf16" and not train.sharded),
    ):
        scorer(model, packed, torch.device("cpu"))
    return sum(kept.values())


@pytest.mark.parametrize("lora", [None, {"rank": 2}])
@pytest.mark.parametrize(("precision", "zero"), [("fp32", 0), ("bf16", 0), ("bf16", 2)])
def test_the_estimate_is_a_little_over_what_a_layer_keeps_for_a_token(tmp_path, precision, zero, lora):
    train, pairs = TrainSettings(precision=precision, zero=zero, lora=lora), random_pairs(10)
    folders = [
        make_model(tmp_path / str(layers), num_hidden_layers=layers, hidden_size=256, intermediate_size=768)
        for layers in (1, 2)
    ]
    packs = [pack(pairs, list(range(count))) for count in (5, len(pairs))]
    held = torch.bfloat16 if zero else torch.float32
    # The differences leave out the weights, and what lies outside the layers.
    few, many = (
        kept_bytes(folders[1], train, held, each) - kept_bytes(folders[0], train, held, each) for each in packs
    )
    measured = (many - few) / (len(packs[1].tokens) - len(packs[0].tokens))
    demand = Demand(Shape.of(model_config(folders[0])), train, train.lora, longest=0, on_gpu=False)
    assert measured <= demand.kept_for_a_token(zero) <= 1.5 * measured
