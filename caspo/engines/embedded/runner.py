"""Runs a transformers model on many sequences laid end to end, so that no matrix product sees padding.

Attention is replaced by a function that keeps each sequence's keys and values in a row of one table.
"""

from typing import Any

import torch
from torch import Tensor

from caspo.engines.embedded.table import Table
from caspo.models.attention import SUPPLIED, Attend, attention, forward, use_attention, visible
from caspo.models.loading import text_body

QUERIES_AT_ONCE = 2048  # so that a long prompt's mask is never tokens × tokens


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

    def prefill(self, chunks: list[tuple[int, int, list[int]]]) -> None:
        """Each chunk is (row, tokens that the row holds already, tokens to add). No logits are computed."""

        def attend(layer: int, query: Tensor, key: Tensor, value: Tensor, *rest: Any) -> Tensor:
            outputs, offset = [], 0
            for row, start, tokens in chunks:
                span = slice(offset, offset + len(tokens))
                held = self.table.extend(layer, row, start, key[:, span], value[:, span])
                outputs.append(_attend_causally(query[:, span], *held, *rest))
                offset = span.stop
            return torch.cat(outputs)

        positions = [start + index for _, start, tokens in chunks for index in range(len(tokens))]
        self._forward(self._body, [token for *_, tokens in chunks for token in tokens], positions, attend)

    def decode(self, tokens: list[int], positions: list[int]) -> Tensor:
        """Adds one token to each of the first rows, and returns their [rows, vocabulary] logits."""
        return self._forward(self.model, tokens, positions, self.table.decoding(positions)).logits[0]

    def logits(self, tokens: list[int], last: int) -> Tensor:
        """The logits at the `last` positions of one sequence, leaving the table alone."""

        def attend(layer: int, *rest: Any) -> Tensor:
            return _attend_causally(*rest)

        return self._forward(self.model, tokens, list(range(len(tokens))), attend, logits_to_keep=last).logits[0]
