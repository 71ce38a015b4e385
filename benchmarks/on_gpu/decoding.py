"""The embedded engine against transformers' `generate`, both in bfloat16. Only ours measures entropy."""

import asyncio
import random
import time
from pathlib import Path

import torch

from caspo.engines.embedded import serve
from caspo.engines.protocol import Request
from caspo.models.codec import Codec
from caspo.models.devices import load_causal_lm
from caspo.recipe.engine import EngineSettings

PROMPT_TOKENS = 128


def random_requests(count: int, longest: int) -> list[Request]:
    rng = random.Random(count)
    prompts = [rng.choices(range(1, 512), k=PROMPT_TOKENS) for _ in range(count)]
    return [Request(prompt, rng.randint(longest // 8, longest)) for prompt in prompts]


def our_rate(folder: Path, requests: list[Request]) -> float:
    async def run() -> float:
        async with serve(Codec(folder), EngineSettings(device="cuda")) as engine:
            await engine.generate(Request([1, 2, 3], 4))
            started = time.perf_counter()
            completions = await asyncio.gather(*map(engine.generate, requests))
            return sum(len(each.trace) for each in completions) / (time.perf_counter() - started)

    return asyncio.run(run())


def peer_rate(folder: Path, requests: list[Request]) -> float:
    """One batch, which is its fastest way on a GPU. Tokens beyond a request's limit are not counted."""
    model = load_causal_lm(folder, torch.bfloat16, "sdpa").cuda()
    prompts = torch.tensor([each.prompt_ids for each in requests], device="cuda")
    model.generate(prompts[:1, :3], max_new_tokens=4, do_sample=False)
    started = time.perf_counter()
    model.generate(prompts, max_new_tokens=max(each.max_tokens for each in requests), do_sample=False).tolist()
    return sum(each.max_tokens for each in requests) / (time.perf_counter() - started)
