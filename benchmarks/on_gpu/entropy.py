"""What measuring entropy adds to a decode step."""

import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

import torch

from caspo.engines.measure import measure

from .inputs import random_model


def _seconds(work: Callable[[], Any], device: torch.device) -> float:
    """On a GPU the work is replayed as a CUDA graph, as the engines do, so Python's overhead does not flatter it."""
    for _ in range(3):
        work()
    if device.type == "cuda":
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            work()
        work = graph.replay
    times = []
    for _ in range(20):
        getattr(torch, device.type).synchronize()
        started = time.perf_counter()
        work()
        getattr(torch, device.type).synchronize()
        times.append(time.perf_counter() - started)
    return median(times)


@torch.no_grad()
def entropy_overhead(size: str, device: torch.device, batch: int, context: int) -> float:
    """The decode step is its matrix products and attention alone, which no engine can avoid."""
    model = random_model(size, device)
    config, layers = model.config, [part for part in model.modules() if isinstance(part, torch.nn.Linear)]
    noise = partial(torch.randn, device=device, dtype=model.dtype)
    inputs = {width: noise(batch, width) for width in {layer.in_features for layer in layers}}
    heads, width = config.num_key_value_heads, config.hidden_size // config.num_attention_heads
    query = noise(batch, heads, config.num_attention_heads // heads, width)
    caches = [noise(2, batch, heads, context, width) for _ in range(config.num_hidden_layers)]
    logits, chosen = noise(batch, config.vocab_size), torch.zeros(batch, dtype=torch.long, device=device)

    def decode() -> None:
        for layer in layers:
            layer(inputs[layer.in_features])
        for keys, values in caches:
            torch.nn.functional.scaled_dot_product_attention(query, keys, values)

    return _seconds(lambda: measure(logits).of(chosen), device) / _seconds(decode, device)
