import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from caspo.core.errors import CaspoError
from caspo.recipe import automatic
from caspo.recipe.schema import LoraSettings, TrainSettings

SMALL = {"hidden_size": 960, "num_hidden_layers": 32}
LARGE = {"hidden_size": 3584, "num_hidden_layers": 28}


@pytest.mark.parametrize(
    ("config", "given", "lora", "rate"),
    [
        (SMALL, {}, None, 3.1e-5),
        (SMALL, {"lora": {"rank": 4}}, LoraSettings(rank=4), 3.1e-4),
        (LARGE, {}, LoraSettings(), 8.4e-5),
        (LARGE, {"zero": 3}, None, 8.4e-6),
        (LARGE, {"ranks": 4}, None, 8.4e-6),
        (LARGE, {"lora": None, "learning_rate": 5e-7}, None, 5e-7),
        (SMALL | {"num_experts": 64, "moe_intermediate_size": 512}, {}, LoraSettings(), 3.1e-4),
        ({"n_embd": 768, "n_layer": 12}, {}, None, 3.9e-5),
    ],
)
def test_the_adapter_and_the_rate_follow_the_model(config, given, lora, rate):
    train = TrainSettings(**given)
    assert automatic.lora(train, config) == lora
    assert automatic.learning_rate(train.learning_rate, train, config) == pytest.approx(rate, rel=0.02)


def test_a_model_of_unknown_width_asks_for_the_settings():
    with pytest.raises(CaspoError, match=r"Set train\.learning_rate"):
        automatic.learning_rate("auto", TrainSettings(lora=None), {})


@settings(derandomize=True)
@given(st.integers(1, 100), st.integers(2, 20), st.integers(1, 10**6))
def test_every_rank_gets_work_and_every_group_stays_whole(ranks, samples, pairs):
    train = TrainSettings(ranks=ranks, zero=2)
    solutions = automatic.solutions_per_update(train, samples)
    assert solutions % ranks == solutions % samples == 0 and solutions >= 64
    assert max(ranks, 8) <= automatic.pairs_per_update(train, pairs) <= max(ranks, 64)
