"""Log-probabilities of a pack's completions, without ever holding tokens × vocabulary."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import linear
from torch.utils.checkpoint import checkpoint

from caspo.core.errors import CaspoError
from caspo.models.attention import Attend, forward
from caspo.training.packing import PARTS, Pack
from caspo.training.tree_attention import FLEX_BLOCK, dense_attention, flex_attention

CHUNK_LOGITS = 1 << 26  # logits held at once


def _chunk_logprobs(hidden: Tensor, weight: Tensor, bias: Tensor | None, rows: Tensor, ids: Tensor) -> Tensor:
    logits = linear(hidden, weight, bias)
    return logits.log_softmax(dim=1, dtype=torch.promote_types(logits.dtype, torch.float32))[rows, ids]


class TreeScorer:
    """Takes over the model's output layer, which then returns the targets' log-probabilities in place of logits.

    It is still called once per pass, so that ZeRO-3 gathers its weight in step on every rank.
    """

    def __init__(self, model: Any, attention: Callable[[Tensor, Tensor], Attend] | None = None) -> None:
        self._head = model.get_output_embeddings()
        self._head.forward = self._target_logprobs
        self._attention = attention
        self._checked = False

    def _target_logprobs(self, hidden: Tensor) -> Tensor:
        weight, bias = self._head.weight, self._head.bias
        size = max(CHUNK_LOGITS // len(weight), 1)
        chunks = hidden[0].split(size)
        parts = []
        for number, chunk in enumerate(chunks):
            inside = self._reads // size == number
            arguments = chunk, weight, bias, self._reads[inside] - number * size, self._ids[inside]
            # The last chunk's backward pass comes first, so it can keep its logits.
            recompute = number < len(chunks) - 1 and torch.is_grad_enabled()
            parts.append(
                checkpoint(_chunk_logprobs, *arguments, use_reentrant=False)
                if recompute
                else _chunk_logprobs(*arguments)
            )
        logprobs = torch.cat(parts)
        self._returned = logprobs.detach()
        return logprobs

    def __call__(self, module: Any, pack: Pack, device: torch.device) -> Tensor:
        """[pairs, 3]: chosen step, rejected step and tail. `module` is the model or its DeepSpeed engine."""
        attention = self._attention or (flex_attention if device.type == "cuda" else dense_attention)
        length = len(pack.tokens)
        padding = 0 if attention is dense_attention else -length % FLEX_BLOCK
        alone = list(range(length + 1, length + padding + 1))  # a padding token sees only itself
        columns = [pack.tokens + [0] * padding, pack.positions + [0] * padding, pack.ends + alone]
        tokens, positions, ends = torch.tensor(columns, device=device)
        targets = torch.tensor([pack.target_reads, pack.target_ids, pack.target_owners], dtype=torch.long)
        self._reads, self._ids, owners = targets[:, targets[0].argsort(stable=True)].to(device)
        reads = torch.tensor(pack.reads, device=device)
        logprobs = forward(module, tokens, positions, attention(ends, positions), logits_to_keep=reads).logits
        if not self._checked and not torch.allclose(logprobs, self._returned, rtol=0, atol=0, equal_nan=True):
            raise CaspoError(
                "This model rescales or caps its logits, which tree training cannot honour. Choose another."
            )
        self._checked = self._checked or bool(pack.pairs)
        return logprobs.new_zeros(PARTS * len(pack.pairs)).index_add(0, owners, logprobs).view(-1, PARTS)
