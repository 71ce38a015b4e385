"""Runs a transformers model on many sequences laid end to end, so that no matrix product sees padding.

Attention is replaced by a function that keeps each sequence's keys and values in pages of one table.
"""

import math
from typing import Any

import torch
from torch import Tensor

from caspo.engines.embedded.batch import PREFILL_TOKENS
from caspo.engines.embedded.decoding import decoding
from caspo.engines.embedded.table import Pages, Table
from caspo.models.attention import SUPPLIED, Attend, attention, forward, use_attention, visible
from caspo.models.loading import text_body

QUERIES_AT_ONCE = 2048  # so that a long prompt's mask is never tokens × tokens
HOST_PREFILL_TOKENS = 256  # in a pass; more would not multiply faster, and their activations would leave a CPU's cache

Chunk = tuple[Pages, int, list[int]]  # a sequence's pages, how many tokens they hold already, and the tokens to add


def _in_passes(chunks: list[Chunk], most: int) -> list[list[Chunk]]:
    """Cuts the chunks into passes of equal size, with at most so many tokens each."""
    total = sum(len(tokens) for *_, tokens in chunks)
    size = math.ceil(total / math.ceil(total / most))
    passes: list[list[Chunk]] = []
    room = 0
    for pages, start, tokens in chunks:
        while tokens:
            if not room:
                passes.append([])
                room = size
            now, tokens = tokens[:room], tokens[room:]
            passes[-1].append((pages, start, now))
            start, room = start + len(now), room - len(now)
    return passes


def _attend_causally(
    query: Tensor, key: Tensor, value: Tensor, scale: float | None, window: int | None, cap: float | None
) -> Tensor:
    """The queries belong to the last of the keys."""
    outputs, start = [], key.shape[1] - query.shape[1]
    for queries in query.split(QUERIES_AT_ONCE, dim=1):
        end = start + queries.shape[1]
        mask = visible(torch.arange(start, end, device=key.device), end, window)
        outputs.append(attention(queries[None], key[None, :, :end], value[None, :, :end], mask, scale, cap))
        start = end
    return (torch.cat(outputs, dim=2) if len(outputs) > 1 else outputs[0])[0].transpose(0, 1)


class _PackedLinear(torch.nn.Module):
    """oneDNN with weights laid out once. On few rows, as in decoding, it is up to three times as fast as MKL."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self.packed, self.bias = torch.ops.mkldnn._reorder_linear_weight(layer.weight, 64), layer.bias

    @property
    def weight(self) -> Tensor:
        """For an architecture that reads it."""
        return self.packed.to_dense()

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(inputs, self.packed, self.bias, "none", [], "")


def _pack_linear_layers(model: torch.nn.Module) -> None:
    for name, layer in list(model.named_modules()):
        # Architectures read a router's weight themselves.
        if type(layer) is torch.nn.Linear and name.endswith(("_proj", "lm_head")):
            model.set_submodule(name, _PackedLinear(layer))


class Runner:
    def __init__(self, model: Any, shape: torch.Size, device: torch.device, dtype: torch.dtype) -> None:
        """`shape` is what `fast_path_shape` gave."""
        use_attention(model, SUPPLIED)
        self.model, self._body = model, text_body(model)
        self.output_weight: Tensor = self.model.get_output_embeddings().weight
        packable = dtype == torch.float32 or (dtype == torch.bfloat16 and torch.cpu._is_avx512_bf16_supported())
        if device.type == "cpu" and packable and torch.backends.mkl.is_available():
            _pack_linear_layers(self.model)
        self.device = device
        self.table = Table(shape, device, dtype)

    def _forward(self, module: Any, tokens: list[int], positions: list[int], attend: Attend, **options: Any) -> Any:
        ids, places = torch.tensor([tokens, positions], device=self.device)
        with torch.inference_mode():
            return forward(module, ids, places, attend, **options)

    def prefill(self, chunks: list[Chunk]) -> None:
        """Adds the chunks' tokens to the table. No logits are computed."""
        for part in _in_passes(chunks, HOST_PREFILL_TOKENS if self.device.type == "cpu" else PREFILL_TOKENS):
            self._prefill_pass(part)

    def _prefill_pass(self, chunks: list[Chunk]) -> None:
        positions = [start + index for _, start, tokens in chunks for index in range(len(tokens))]
        places = self.table.places([pages for pages, _, tokens in chunks for _ in tokens], positions)

        def attend(layer: int, query: Tensor, key: Tensor, value: Tensor, *rest: Any) -> Tensor:
            self.table.write(layer, places, key, value)
            outputs, queries = [], query.split([len(tokens) for *_, tokens in chunks], dim=1)
            for own, (pages, start, tokens) in zip(queries, chunks, strict=True):
                keys, values = self.table.read(layer, pages, start + len(tokens))
                outputs.append(_attend_causally(own, keys, values, *rest))
            return torch.cat(outputs)

        self._forward(self._body, [token for *_, tokens in chunks for token in tokens], positions, attend)

    def decode(self, tokens: list[int], positions: list[int], pages: list[Pages]) -> Tensor:
        """Puts each token at its position in its sequence's pages, and returns the [tokens, vocabulary] logits."""
        return self._forward(self.model, tokens, positions, decoding(self.table, pages, positions)).logits[0]

    def logits(self, tokens: list[int], last: int) -> Tensor:
        """The logits at the `last` positions of one sequence, leaving the table alone."""

        def attend(layer: int, *rest: Any) -> Tensor:
            return _attend_causally(*rest)

        return self._forward(self.model, tokens, list(range(len(tokens))), attend, logits_to_keep=last).logits[0]
