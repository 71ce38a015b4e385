"""Draws tokens from each request's own random numbers, so that a result does not depend on the batch."""

import torch
from torch import Tensor

from caspo.engines.measure import likeliest
from caspo.engines.protocol import Request


def _sampled(logits: Tensor, temperature: float, top_p: float, uniforms: list[float]) -> Tensor:
    probabilities = (logits / temperature).softmax(dim=1)
    if top_p < 1:
        ranked, order = probabilities.sort(dim=1, descending=True)
        probabilities.scatter_(1, order, ranked.masked_fill(ranked.cumsum(dim=1) - ranked >= top_p, 0))
    cumulative = probabilities.cumsum_(dim=1)
    # In (0, total], where the first index that reaches the target has a probability above 0.
    targets = cumulative.new_tensor([[1 - uniform] for uniform in uniforms]) * cumulative[:, -1:]
    return torch.searchsorted(cumulative, targets)[:, 0].clamp_(max=logits.shape[1] - 1)  # NaN lies beyond the end


def draw(logits: Tensor, requests: list[Request], uniforms: list[float]) -> Tensor:
    """One token for each row of logits, by inverting the cumulative distribution at a number in [0, 1)."""
    logits = logits.float()
    chosen = likeliest(logits)
    groups: dict[tuple[float, float], list[int]] = {}
    for index, request in enumerate(requests):
        if request.temperature > 0:
            groups.setdefault((request.temperature, request.top_p), []).append(index)
    for (temperature, top_p), rows in groups.items():
        own = logits.index_select(0, torch.tensor(rows, device=logits.device))
        chosen[rows] = _sampled(own, temperature, top_p, [uniforms[row] for row in rows])
    return chosen
