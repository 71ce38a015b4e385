"""Says whether a model takes the fast path, by checking that path against the model's own forward pass.

The check reads a few dozen tokens, whatever the context. To see what happens late in a sequence, it gives the model
a cache that claims to have seen all the tokens before.
"""

from functools import partial
from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface, AttentionMaskInterface, DynamicCache
from transformers.masking_utils import sdpa_mask

from caspo.core.progress import say
from caspo.models.attention import SUPPLIED, attention, forward, use_attention, visible
from caspo.models.comparing import agree, cache_name, exactly, is_quantised, sample_tokens
from caspo.models.rope import rope_switch

SAMPLE_TOKENS = 8  # in each of two sequences
_INSPECTED = "caspo-inspected"

_verdicts: dict[tuple[str, int], torch.Size | None] = {}  # a run loads one architecture many times


class _Differs(Exception):
    """What the fast path would get wrong."""


class _LateCache(DynamicCache):
    """It is empty, but claims to have seen `seen` tokens, and has the mask made for the keys from `first_key` on."""

    def __init__(self, seen: int, first_key: int) -> None:
        super().__init__()
        self._seen, self._first_key = seen, first_key

    def get_seq_length(self, layer_idx: int = 0) -> int:
        return self._seen

    def get_mask_sizes(self, query_length: int, layer_idx: int) -> tuple[int, int]:
        return self._seen + query_length - self._first_key, self._first_key


def _late_pass(model: Any, tokens: Tensor, reach: int, first_key: int, **options: Any) -> Tensor:
    """The model's logits for these tokens as the last of `reach`."""
    cache = {cache_name(model) or "cache": _LateCache(reach - len(tokens), first_key)}
    return model(input_ids=tokens[None], **cache, **options).logits[0]


def _inspected(*arguments: Any, inspect: Any, **options: Any) -> tuple[Tensor, None]:
    return inspect(*arguments, **options), None


AttentionInterface.register(_INSPECTED, _inspected)
AttentionMaskInterface.register(_INSPECTED, lambda **given: sdpa_mask(**given | {"allow_is_causal_skip": False}))


def _key_shape(model: Any, reach: int) -> torch.Size:
    """Looks at what each layer asks of attention, and at its own mask over the whole of `reach`."""
    layers, shapes = [], set()
    last = torch.arange(reach - 2, reach, device=model.device)

    def inspect(module: Any, query: Tensor, key: Tensor, value: Tensor, mask: Tensor, **options: Any) -> Tensor:
        if any(isinstance(option, Tensor) for name, option in options.items() if "position_ids" not in name):
            raise _Differs("its attention has sinks or biases")
        if not torch.equal(mask[0, 0], visible(last, reach, options.get("sliding_window"))):
            raise _Differs("its attention has a mask of its own")
        layers.append(module.layer_idx)
        shapes.update([key.shape, value.shape])
        return query.new_zeros(1, len(last), query.shape[1], value.shape[-1])

    use_attention(model, _INSPECTED)
    _late_pass(model, sample_tokens(model, len(last))[0], reach, first_key=0, inspect=inspect)
    if layers != list(range(model.config.get_text_config().num_hidden_layers)):
        raise _Differs("not every layer is plain attention")
    if len(shapes) > 1:
        raise _Differs("its keys and values differ in shape")
    _, heads, _, width = shapes.pop()
    return torch.Size([len(layers), heads, width])


def _attend_to_own(positions: Tensor, layer: int, *arguments: Any) -> Tensor:
    """For two sequences whose tokens alternate."""
    query, key, value, scale, window, cap = arguments
    owner, distance = torch.arange(len(positions), device=positions.device) % 2, positions[:, None] - positions
    mask = (owner[:, None] == owner) & (distance >= 0) & (distance < (window or len(positions)))
    return attention(query[None], key[None], value[None], mask, scale, cap)[0].transpose(0, 1)


def _compare(model: Any, reach: int, own_attention: str) -> None:
    """One sequence at the start and one at the end of `reach`: each alone in the model's own way, and mixed in ours."""
    length = min(SAMPLE_TOKENS, reach)
    early, late = tokens = sample_tokens(model, length)
    use_attention(model, own_attention)
    own = model(input_ids=early[None], use_cache=False).logits[0], _late_pass(model, late, reach, reach - length)
    positions = torch.tensor(
        [[place, reach - length + place] for place in range(length)], device=model.device
    ).flatten()
    use_attention(model, SUPPLIED)
    attend = partial(_attend_to_own, positions)
    ours = forward(model, tokens.T.flatten(), positions, attend, logits_to_keep=len(positions)).logits[0]
    if not agree(model, ours, torch.stack(own, dim=1).flatten(0, 1)):
        raise _Differs("its output changes when sequences are packed together")


def _check(model: Any, reach: int) -> torch.Size | None:
    own_attention = model.config._attn_implementation
    try:
        if is_quantised(model):
            raise _Differs("it is quantised")
        if (rope_switch(model) or reach) < reach:
            raise _Differs("its rotary embedding depends on the length of a sequence")
        with exactly(model):
            shape = _key_shape(model, reach)
            _compare(model, reach, own_attention)
        return shape
    except torch.OutOfMemoryError:
        raise
    except Exception as error:  # an architecture that cannot be run in our way fails in a way of its own
        reason = error if isinstance(error, _Differs) else "not every layer is plain attention"
        say(f"This {model.config.model_type} model takes the general path, which is slower: {reason}.")
        return None
    finally:
        use_attention(model, own_attention)


def fast_path_shape(model: Any, reach: int) -> torch.Size | None:
    """[layers, key heads, width] of one token's keys, or None unless the fast path is exact for `reach` tokens."""
    settings = model.config.to_dict()
    key = repr({name: settings[name] for name in sorted(settings) if name not in ("_name_or_path", "dtype")}), reach
    if key not in _verdicts:
        _verdicts[key] = _check(model, max(reach, 2))
    return _verdicts[key]
