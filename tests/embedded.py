"""Runs the embedded engine, and checks what it measured against a plain forward pass."""

import asyncio
import random

import pytest
import torch

from caspo.engines.embedded import EmbeddedEngine
from caspo.engines.protocol import Request
from caspo.recipe.engine import EngineSettings
from tests.tiny import plain_logprobs


def generate(codec, requests, device="cpu", **settings):
    async def everything():
        running = EmbeddedEngine(codec, EngineSettings(device=device, **settings))
        return await asyncio.gather(*map(running.generate, requests))

    return asyncio.run(everything())


def mixed_requests(count=12, longest=40):
    rng = random.Random(0)
    shared = [rng.randrange(4, 400) for _ in range(20)]
    prompts = [shared[: rng.randint(1, 20)] + rng.sample(range(4, 400), rng.randint(0, 9)) for _ in range(count // 2)]
    return [
        Request(prompts[seed // 2], rng.randint(1, longest), [0, 0.3, 1.5][seed % 3], [1, 0.8][seed % 2], seed)
        for seed in range(count)
    ]


def assert_exact(model, prompt_ids, trace):
    with torch.no_grad():
        logprobs = plain_logprobs(model, prompt_ids, trace.token_ids)
    chosen = torch.tensor(trace.token_ids)[:, None]
    others = logprobs.scatter(1, chosen, -torch.inf).max(dim=1)
    assert trace.entropies == pytest.approx((-logprobs.exp() * logprobs).sum(dim=1).tolist(), abs=1e-3)
    assert trace.logprobs == pytest.approx(logprobs.gather(1, chosen)[:, 0].tolist(), abs=1e-3)
    assert trace.runner_up_logprobs == pytest.approx(others.values.tolist(), abs=1e-3)
    assert trace.runner_ups == others.indices.tolist()
