"""Log-probabilities of chosen tokens from the output layer, without ever holding tokens × vocabulary."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import linear
from torch.utils.checkpoint import checkpoint

from caspo.models.attention import capped
from caspo.models.comparing import exactly, sample_tokens

CHUNK_LOGITS = 1 << 26  # logits held at once
CACHED_LOGITS = 1 << 21  # on a CPU, those that are widened to float32 at once
_SMALL, _HUGE = 2.0**-10, 2.0**40  # no cap bends the first, and any cap holds the second


@dataclass(frozen=True)
class Rescaling:
    """What a model does to its output layer's result."""

    scale: float
    cap: float | None

    def __call__(self, logits: Tensor) -> Tensor:
        if self.scale == 1 and not self.cap:
            return logits
        return capped(logits.to(torch.promote_types(logits.dtype, torch.float32)) * self.scale, self.cap)


@contextmanager
def replacing_forward(module: Any, forward: Any) -> Iterator[None]:
    module.forward = forward
    try:
        yield
    finally:
        del module.forward


def rescaling_of(model: Any) -> Rescaling | None:
    """Found by handing the model known logits. None if it does more than scale and cap a linear layer's."""
    head = model.get_output_embeddings()
    if type(head) is not torch.nn.Linear:
        return None
    given = torch.linspace(-100, 100, head.out_features, device=model.device)
    given[0], given[1] = _SMALL, _HUGE
    with exactly(model), replacing_forward(head, lambda _: given.clone()[None, None]):
        found = model(input_ids=sample_tokens(model, 1)[:1], use_cache=False).logits[0, 0].float()
    scale = float(found[0]) / _SMALL
    rescaling = Rescaling(scale, float(found[1]) if found[1] < scale * _HUGE / 2 else None)
    return rescaling if found.shape == given.shape and torch.allclose(rescaling(given), found, atol=1e-5) else None


def _pieces(table: Tensor, size: int, rows: Tensor) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
    """`size` rows of the table at a time, with the places in `rows` that name them, and their numbers in the piece."""
    for number, piece in enumerate(table.split(size)):
        places = (rows // size == number).nonzero()[:, 0]
        yield piece, places, rows[places] - number * size


class _Logprobs(torch.autograd.Function):
    """`logits.log_softmax(1)[rows, ids]`, which keeps only the logits. `rows` is sorted.

    Autograd's own would make four more tables of their size in float32, and on a CPU that outlasts the output layer.
    """

    @staticmethod
    def forward(context: Any, logits: Tensor, rows: Tensor, ids: Tensor) -> Tensor:
        context.save_for_backward(logits, rows, ids)
        context.size = max(CACHED_LOGITS // logits.shape[1], 1) if logits.is_cpu else len(logits)
        wide = torch.promote_types(logits.dtype, torch.float32)
        pieces = _pieces(logits, context.size, rows)
        return torch.cat([piece.log_softmax(dim=1, dtype=wide)[own, ids[places]] for piece, places, own in pieces])

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        logits, rows, ids = context.saved_tensors
        result = torch.empty_like(logits)
        pieces = zip(_pieces(logits, context.size, rows), result.split(context.size), strict=True)
        for (piece, places, own), out in pieces:
            of_rows = gradient.new_zeros(len(piece)).index_add_(0, own, gradient[places])
            wide = piece.softmax(dim=1, dtype=gradient.dtype).mul_(-of_rows[:, None])
            out.copy_(wide.index_put_((own, ids[places]), gradient[places], accumulate=True))
        return result, None, None


def logprobs_of(logits: Tensor, rows: Tensor, ids: Tensor) -> Tensor:
    result: Tensor = _Logprobs.apply(logits, rows, ids)
    return result


def chunked_logprobs(head: Any, rescaling: Rescaling, hidden: Tensor, rows: Tensor, ids: Tensor) -> Tensor:
    """Of each of `ids` after the state `hidden[rows]`. `rows` is sorted."""

    def one_chunk(states: Tensor, weight: Tensor, bias: Tensor | None, rows: Tensor, ids: Tensor) -> Tensor:
        return logprobs_of(rescaling(linear(states, weight, bias)), rows, ids)

    chunks = list(_pieces(hidden, max(CHUNK_LOGITS // len(head.weight), 1), rows))
    parts = []
    for number, (chunk, places, own) in enumerate(chunks):
        arguments = chunk, head.weight, head.bias, own, ids[places]
        # The last chunk's backward pass comes first, so it can keep its logits.
        recompute = number < len(chunks) - 1 and torch.is_grad_enabled()
        parts.append(checkpoint(one_chunk, *arguments, use_reentrant=False) if recompute else one_chunk(*arguments))
    return torch.cat(parts)
