"""Tokens per second of the embedded engine against transformers' `generate` and `generate_batch`.

All answer the same GSM8K and MATH500 problems greedily, in float32, until the end token or a limit that differs by
problem. `generate` also measures entropy, and is tried at several batch sizes. `generate_batch` and llama.cpp are
spared that work. Each runs in a process of its own, timed from loaded weights to the last token.
"""

import asyncio
import json
import os
import random
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx
from support.harness import DATA, MODEL, in_new_process, parser_of

from caspo.core.records import Problem
from caspo.engines.protocol import Request
from caspo.models.codec import Codec
from caspo.models.folders import model_folder
from caspo.models.prompting import user_message
from caspo.recipe.engine import EngineSettings
from caspo.recipe.schema import PAPER_PROMPT

Timed = tuple[float, list[list[int]]]  # seconds, and each request's tokens


def ours(folder: Path, requests: list[Request]) -> Timed:
    from caspo.engines.embedded import serve

    async def run() -> Timed:
        async with serve(Codec(folder), EngineSettings(device="cpu")) as engine:
            started = time.perf_counter()
            completions = await asyncio.gather(*map(engine.generate, requests))
            return time.perf_counter() - started, [each.trace.token_ids for each in completions]

    return asyncio.run(run())


def generate(folder: Path, requests: list[Request], batch_size: int) -> Timed:
    """Requests with like limits share a batch, which wastes least. A user would not know them beforehand."""
    from support.transformers_peer import PlainModel

    model, outputs = PlainModel(folder), {}
    order = sorted(range(len(requests)), key=lambda index: requests[index].max_tokens)
    started = time.perf_counter()
    for first in range(0, len(order), batch_size):
        batch = order[first : first + batch_size]
        outputs |= zip(batch, model.generate([requests[index] for index in batch]), strict=True)
    return time.perf_counter() - started, [outputs[index].token_ids for index in range(len(requests))]


def generate_batch(folder: Path, requests: list[Request]) -> Timed:
    """Through the manager that `generate_batch` wraps, which alone takes a limit for each request."""
    import torch
    from transformers import ContinuousBatchingConfig, GenerationConfig

    from caspo.models.devices import load_causal_lm

    model = load_causal_lm(folder, torch.float32, "sdpa")
    sampling = GenerationConfig(do_sample=False, eos_token_id=sorted(Codec(folder).end_ids))
    blocks = sum(len(each.prompt_ids) + each.max_tokens + 32 for each in requests) // 32
    batching = ContinuousBatchingConfig(page_size=32, num_blocks=blocks, max_batch_tokens=256)
    with model.continuous_batching_context_manager(sampling, continuous_batching_config=batching) as manager:
        started = time.perf_counter()
        names = [manager.add_request(each.prompt_ids, max_new_tokens=each.max_tokens) for each in requests]
        results = {(result := manager.get_result(timeout=3600)).request_id: result.generated_tokens for _ in names}
        return time.perf_counter() - started, [results[name] for name in names]


def llama_cpp(program: str, gguf: Path, requests: list[Request]) -> Timed:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    context = len(requests) * max(len(each.prompt_ids) + each.max_tokens + 1 for each in requests)
    arguments = ["-m", gguf, "--host", "127.0.0.1", "--port", port, "--parallel", len(requests), "-c", context]
    arguments += ["--threads", len(os.sched_getaffinity(0))]  # it would count cores that it may not use
    server = subprocess.Popen([program, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def complete(request: Request) -> list[int]:
        body = {"prompt": request.prompt_ids, "n_predict": request.max_tokens, "temperature": 0, "return_tokens": True}
        return client.post("/completion", json=body | {"samplers": ["top_k"], "top_k": 1}).json()["tokens"]

    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=3600, trust_env=False) as client:
            while server.poll() is None:
                time.sleep(0.2)
                with suppress(httpx.ConnectError):
                    if client.get("/health").is_success:
                        break
            with ThreadPoolExecutor(len(requests)) as pool:
                started = time.perf_counter()
                outputs = list(pool.map(complete, requests))
                return time.perf_counter() - started, outputs
    finally:
        server.terminate()
        server.wait()


def requests_from(data: Path, codec: Codec, count: int, longest: int, rng: random.Random) -> list[Request]:
    files = [data / "benchmarks" / name for name in ("gsm8k_test.jsonl", "math500.jsonl")]
    rows = [json.loads(line) for file in files for line in rng.sample(file.read_bytes().splitlines(), count // 2)]
    problems = [Problem("", row.get("question") or row["problem"], "") for row in rows]
    prompts = [codec.chat_ids(user_message(PAPER_PROMPT, problem)) for problem in problems]
    return [Request(prompt, rng.randint(longest // 16, longest)) for prompt in prompts]


def main() -> None:
    parser = parser_of(__doc__, quick="16 requests of up to 128 tokens, in place of 64 of up to 256")
    parser.add_argument("--data", type=Path, default=DATA, help="a folder with benchmarks/{gsm8k_test,math500}.jsonl")
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--gguf", type=Path, help="the same model for llama.cpp, which is left out without it")
    parser.add_argument("--llama-server", default="llama-server")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    folder, (count, longest) = model_folder(options.model), (16, 128) if options.quick else (64, 256)
    requests = requests_from(options.data, Codec(folder), count, longest, random.Random(options.seed))
    ways: dict[str, tuple[Any, ...]] = {"ours": (ours, folder, requests)}
    ways |= {f"generate, {size} at once": (generate, folder, requests, size) for size in (count // 4, count // 2)}
    ways |= {"generate_batch": (generate_batch, folder, requests)}
    if options.gguf:
        ways["llama.cpp"] = (llama_cpp, options.llama_server, options.gguf, requests)
    timed, details = {}, {}
    for name, way in ways.items():
        seconds, outputs = timed[name] = in_new_process(*way)
        same = sum(theirs == own for theirs, own in zip(outputs, timed["ours"][1], strict=True))
        details[name] = {"tokens_per_second": round(sum(map(len, outputs)) / seconds, 1), "same_outputs": same}
        print(name, details[name], file=sys.stderr)
    speeds = {name: each["tokens_per_second"] for name, each in details.items()}
    peer = max(speed for name, speed in speeds.items() if name.startswith("generate"))
    figures = {"ours": speeds["ours"], "peer": peer, "ratio": round(speeds["ours"] / peer, 2)}
    print(json.dumps(figures | {"unit": "tokens per second", "requests": count, "details": details}))


if __name__ == "__main__":
    main()
