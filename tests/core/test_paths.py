"""Which path a model takes, where a short sequence would show no difference."""

import pytest
import torch

from caspo.models import fast_path
from caspo.models.devices import load_causal_lm
from tests.families import LONG_ROPE, make_family

LATE = {"max_position_embeddings": 131072}


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize(
    ("family", "changes", "reason"),
    [
        ("Llama 4", {"attention_chunk_size": 8192, "attn_temperature_tuning": False}, "a mask of its own"),
        ("Llama 4", {"attention_chunk_size": 131072, "floor_scale": 8192}, "its output changes"),
        ("Phi-4-mini", LONG_ROPE | {"original_max_position_embeddings": 4096}, "depends on the length"),
    ],
)
def test_what_begins_only_after_thousands_of_tokens_is_seen(family, changes, reason, dtype, tmp_path, monkeypatch):
    monkeypatch.setattr(fast_path, "_verdicts", {})
    monkeypatch.setattr(fast_path, "say", (said := []).append)
    model = load_causal_lm(make_family(tmp_path, family, **LATE | changes), dtype)
    assert fast_path.fast_path_shape(model, 4096) == (2, 2, 16)
    assert fast_path.fast_path_shape(model, 131072) is None and reason in said[0]


def test_a_window_that_the_layer_does_not_pass_on_is_seen(tmp_path):
    model = load_causal_lm(make_family(tmp_path, "Gemma 2", sliding_window=4096, **LATE), torch.bfloat16)
    assert fast_path.fast_path_shape(model, 131072)
    model.model.layers[0].self_attn.sliding_window = None
    assert fast_path.fast_path_shape(model, 4096) and not fast_path.fast_path_shape(model, 8192)
