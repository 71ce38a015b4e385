"""Runs a transformers model on many sequences laid end to end, so that no matrix product sees padding.

Attention is replaced by a function that keeps each sequence's keys and values in a row of one table.
"""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention as attention

from caspo.attention import Attend, forward, load_model


def _visible(positions: Tensor, length: int, window: int | None) -> Tensor:
    """[len(positions), length]: the keys that a query at each position may see."""
    distance = positions[:, None] - torch.arange(length, device=positions.device)
    return (distance >= 0) & (distance < window) if window else distance >= 0


def _attend_causally(query: Tensor, key: Tensor, value: Tensor, scale: float | None, window: int | None) -> Tensor:
    """The queries belong to the last of the keys."""
    length = key.shape[1]
    mask = _visible(torch.arange(length - query.shape[1], length, device=key.device), length, window)
    return attention(query[None], key[None], value[None], mask, scale=scale, enable_gqa=True)[0].transpose(0, 1)


class _PackedLinear(torch.nn.Module):
    """oneDNN with weights laid out once. On few rows, as in decoding, it is up to three times as fast as MKL."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self.packed, self.bias = torch.ops.mkldnn._reorder_linear_weight(layer.weight, 64), layer.bias

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(inputs, self.packed, self.bias, "none", [], "")


def _pack_linear_layers(model: torch.nn.Module) -> None:
    for name, layer in list(model.named_modules()):
        # Architectures read a router's weight themselves.
        if type(layer) is torch.nn.Linear and name.endswith(("_proj", "lm_head")):
            model.set_submodule(name, _PackedLinear(layer))


class Runner:
    def __init__(self, folder: Path, device: torch.device, dtype: torch.dtype) -> None:
        self.model, (layers, heads, width) = load_model(folder, dtype)
        self.model.to(device).requires_grad_(False)
        if device.type == "cpu" and dtype == torch.float32 and torch.backends.mkl.is_available():
            _pack_linear_layers(self.model)
        self.device = device
        self.bytes_per_token = layers * 2 * heads * width * dtype.itemsize
        self.table = torch.zeros(0, layers, 2, heads, 0, width, device=device, dtype=dtype)

    @property
    def rows(self) -> int:
        return self.table.shape[0]

    @property
    def length(self) -> int:
        return self.table.shape[-2]

    def resize(self, rows: int, length: int, rows_in_use: int) -> None:
        old, kept = self.table, min(length, self.length)
        self.table = old.new_zeros(rows, *old.shape[1:-2], length, old.shape[-1])
        self.table[:rows_in_use, ..., :kept, :] = old[:rows_in_use, ..., :kept, :]

    def state(self, row: int, length: int) -> Tensor:
        return self.table[row, ..., :length, :]

    def _forward(self, module: Any, tokens: list[int], positions: list[int], attend: Attend, **options: Any) -> Any:
        ids, places = torch.tensor([tokens, positions], device=self.device)
        with torch.inference_mode():
            return forward(module, ids, places, attend, **options)

    def prefill(self, chunks: list[tuple[int, int, list[int]]]) -> None:
        """Each chunk is (row, tokens that the row holds already, tokens to add). No logits are computed."""

        def attend(layer: int, query: Tensor, key: Tensor, value: Tensor, *rest: Any) -> Tensor:
            outputs, offset, fresh = [], 0, torch.stack([key, value])
            for row, start, tokens in chunks:
                span = slice(offset, offset := offset + len(tokens))
                held = self.state(row, start + len(tokens))[layer]
                held[:, :, start:] = fresh[:, :, span]
                outputs.append(_attend_causally(query[:, span], held[0], held[1], *rest))
            return torch.cat(outputs)

        positions = [start + index for _, start, tokens in chunks for index in range(len(tokens))]
        self._forward(self.model.base_model, [token for *_, tokens in chunks for token in tokens], positions, attend)

    def decode(self, tokens: list[int], positions: list[int]) -> Tensor:
        """Adds one token to each of the first rows, and returns their [rows, vocabulary] logits."""
        count, length = len(tokens), max(positions) + 1
        rows, places = torch.tensor([list(range(count)), positions], device=self.device)
        masks: dict[int | None, Tensor] = {}

        def attend(layer: int, query: Tensor, key: Tensor, value: Tensor, scale: Any, window: int | None) -> Tensor:
            held = self.table[:count, layer, :, :, :length]
            held[rows, :, :, places] = torch.stack([key, value]).permute(2, 0, 1, 3)
            if window not in masks:
                masks[window] = _visible(places, length, window)[:, None, None]
            # The query heads that share a key head stand in for a query length, so no key is repeated.
            grouped = query.transpose(0, 1).unflatten(1, (key.shape[0], -1))
            return attention(grouped, held[:, 0], held[:, 1], masks[window], scale=scale).flatten(1, 2)

        return self._forward(self.model, tokens, positions, attend).logits[0]

    def logits(self, tokens: list[int], last: int) -> Tensor:
        """The logits at the `last` positions of one sequence, leaving the table alone."""

        def attend(layer: int, *rest: Any) -> Tensor:
            return _attend_causally(*rest)

        return self._forward(self.model, tokens, list(range(len(tokens))), attend, logits_to_keep=last).logits[0]
