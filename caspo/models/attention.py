"""A transformers model whose attention is supplied with each call.

The embedded engine and the trainer both lay many sequences out in one, and each knows which token may see which.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface

from caspo.core.errors import CaspoError
from caspo.models.devices import load_causal_lm

# (layer, query, key, value, scale, sliding window) -> [tokens, heads, width]; the inputs are [heads, tokens, width].
Attend = Callable[[int, Tensor, Tensor, Tensor, float | None, int | None], Tensor]


def _unsupported(what: str) -> CaspoError:
    return CaspoError(
        f"This model has {what}, which neither tree training nor the transformers engine can honour. "
        "Choose a model with softmax attention in every layer; SGLang and vLLM can still evaluate this one."
    )


def _dispatch(module: Any, query: Tensor, key: Tensor, value: Tensor, mask: Any, **options: Any) -> tuple[Tensor, None]:
    if "attend" not in options or options.get("softcap") or options.get("s_aux") is not None or mask is not None:
        raise _unsupported("capped, biased or sink attention")
    scale, window = options.get("scaling"), options.get("sliding_window")
    return options["attend"](module.layer_idx, query[0], key[0], value[0], scale, window)[None], None


AttentionInterface.register("caspo", _dispatch)


def forward(module: Any, tokens: Tensor, positions: Tensor, attend: Attend, **options: Any) -> Any:
    return module(input_ids=tokens[None], position_ids=positions[None], use_cache=False, attend=attend, **options)


def load_model(folder: Path, dtype: torch.dtype) -> tuple[Any, torch.Size]:
    """The model, and the shape [layers, key heads, width] of one token's keys."""
    from transformers import AutoConfig

    config = AutoConfig.from_pretrained(folder, trust_remote_code=False).get_text_config()
    kinds = set(getattr(config, "layer_types", None) or [])
    if other := kinds - {"full_attention", "sliding_attention"}:
        raise _unsupported(f"layers of type {', '.join(sorted(other))}")
    try:
        model = load_causal_lm(folder, dtype, "caspo").eval()
    except KeyError as error:  # an architecture that picks its attention class from a fixed table
        raise _unsupported("attention that cannot be replaced") from error
    shapes, windows = [], set()

    def record(layer: int, query: Tensor, key: Tensor, value: Tensor, scale: Any, window: int | None) -> Tensor:
        shapes.append((key.shape, value.shape))
        windows.add(window)
        return query.new_zeros(1, query.shape[0], value.shape[-1])

    with torch.no_grad():
        forward(model.base_model, torch.tensor([0]), torch.tensor([0]), record)
    if len(shapes) != config.num_hidden_layers or len({shape for pair in shapes for shape in pair}) != 1:
        raise _unsupported("recurrent or unequal layers")
    windowed = "sliding_attention" in kinds if kinds else getattr(config, "sliding_window", None)
    if (windowed and windows == {None}) or any("Conv1d" in type(part).__name__ for part in model.modules()):
        raise _unsupported("a window or convolution outside its attention")
    heads, _, width = shapes[0][0]
    return model, torch.Size([len(shapes), heads, width])
