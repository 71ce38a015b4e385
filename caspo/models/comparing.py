"""Tools for checking a way of running a model against the model's own forward pass."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_map

TOLERANCE = 1e-4  # of the norm of a token's logits, in float32
QUANTISED_TOLERANCE = 5e-2  # their kernels compute in half precision
_HALVES = (torch.bfloat16, torch.float16)


def _widened(value: Any) -> Any:
    if isinstance(value, torch.dtype) and value in _HALVES:
        return torch.float32
    return value.float() if isinstance(value, Tensor) and value.dtype in _HALVES else value


class _InFloat32(TorchFunctionMode):
    """Widens each weight as it is used, so that no second copy of the model is held."""

    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name, kwargs = getattr(func, "__name__", ""), kwargs or {}
        if name == "__get__":  # such as a shape
            return func(*args, **kwargs)
        if name in ("embedding", "__getitem__"):  # they read little of a large weight
            return _widened(func(*args, **kwargs))
        return func(*tree_map(_widened, args), **tree_map(_widened, kwargs))


def is_quantised(model: Any) -> bool:
    return bool(getattr(model, "is_quantized", False))


@contextmanager
def exactly(model: Any) -> Iterator[None]:
    """Without dropout or gradients, and in float32, since bfloat16's rounding is as large as a real difference."""
    modes = {part: part.training for part in model.modules()}
    widen = not is_quantised(model) and any(weight.dtype in _HALVES for weight in model.parameters())
    model.eval()
    try:
        with torch.no_grad(), _InFloat32() if widen else nullcontext():
            yield
    finally:
        for part, training in modes.items():
            part.training = training


def agree(model: Any, ours: Tensor, own: Tensor) -> bool:
    tolerance = QUANTISED_TOLERANCE if is_quantised(model) else TOLERANCE
    return bool(((ours - own).float().norm(dim=-1) <= tolerance * own.float().norm(dim=-1)).all())


def sample_tokens(model: Any, length: int) -> Tensor:
    """[2, length], from the low end of the vocabulary, which holds no placeholder for an image."""
    highest = min(len(model.get_input_embeddings().weight), 400)
    drawn = torch.randint(highest // 2, highest, (2, length), generator=torch.Generator().manual_seed(0))
    return drawn.to(model.device)


def cache_name(model: Any) -> str | None:
    """What the forward pass calls its cache, which differs between architectures and versions of transformers."""
    taken = inspect.signature(model.forward).parameters
    return next((name for name in ("cache", "past_key_values", "cache_params", "state") if name in taken), None)
