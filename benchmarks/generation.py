"""Tokens per second of the embedded engine on the CPU, against transformers and llama.cpp at the same precision.

All answer the same GSM8K and MATH500 problems greedily, until the end token or a limit that differs by problem. Only
ours measures entropy. Each run is a process of its own, timed from loaded weights to the last token.

Every peer is tried once at each of its settings, on these very requests. Ours and the fastest of them then take turns
until each has run --runs times, and the ratio is that of their medians.
"""

import asyncio
import json
import random
import re
import sys
from argparse import Namespace
from pathlib import Path
from statistics import median
from typing import Any

from support.harness import DATA, MODEL, in_new_process, parser_of
from support.timed_answers import Timed, timed

from caspo.core.records import Problem
from caspo.engines.protocol import Request
from caspo.models.codec import Codec
from caspo.models.folders import model_folder
from caspo.models.prompting import user_message
from caspo.recipe.engine import EngineSettings
from caspo.recipe.schema import PAPER_PROMPT

Way = tuple[Any, ...]  # a function that returns Timed, and its arguments


def ours(folder: Path, dtype: Any, requests: list[Request]) -> Timed:
    from caspo.engines.embedded import EmbeddedEngine

    engine = EmbeddedEngine(Codec(folder), EngineSettings(device="cpu", dtype=dtype))

    async def answer() -> list[list[int]]:
        return [each.trace.token_ids for each in await asyncio.gather(*map(engine.generate, requests))]

    return timed(lambda: asyncio.run(answer()))


def requests_from(data: Path, codec: Codec, count: int, longest: int, rng: random.Random) -> list[Request]:
    files = [data / "benchmarks" / name for name in ("gsm8k_test.jsonl", "math500.jsonl")]
    rows = [json.loads(line) for file in files for line in rng.sample(file.read_bytes().splitlines(), count // 2)]
    problems = [Problem("", row.get("question") or row["problem"], "") for row in rows]
    prompts = [codec.chat_ids(user_message(PAPER_PROMPT, problem)) for problem in problems]
    return [Request(prompt, rng.randint(longest // 16, longest)) for prompt in prompts]


def peers_of(options: Namespace, folder: Path, requests: list[Request]) -> dict[str, Way]:
    import torch
    from support import llama_cpp_peer, transformers_peer

    ways: dict[str, Way] = {}
    given = folder, options.dtype, requests
    for size in (max(len(requests) // parts, 1) for parts in (4, 2, 1)):
        ways[f"generate, {size} at once"] = transformers_peer.generate, *given, size
    for tokens in (128, 512):
        ways[f"generate_batch, {tokens} tokens a pass"] = transformers_peer.generate_batch, *given, tokens
    if options.gguf:
        server = options.llama_server, options.gguf, requests, torch.get_num_threads()
        for settings in llama_cpp_peer.SETTINGS:
            ways[f"llama.cpp {settings}"] = llama_cpp_peer.llama_cpp, *server, settings
    return {name: way for name, way in ways.items() if re.search(options.peers, name)}


def speeds_of(runs: list[Timed], clock: str) -> list[float]:
    return [sum(map(len, run.outputs)) / getattr(run, f"{clock}_seconds") for run in runs]


def figures_of(runs: list[Timed], own: Timed, clock: str) -> dict[str, Any]:
    speeds = speeds_of(runs, clock)
    return {
        "median": round(median(speeds), 1),
        "range": [round(min(speeds), 1), round(max(speeds), 1)],
        "runs": len(runs),
        "same_outputs": sum(a == b for a, b in zip(runs[0].outputs, own.outputs, strict=True)),
    }


def parse_options() -> Namespace:
    parser = parser_of(__doc__, quick="16 requests of up to 128 tokens, in place of 64 of up to 256")
    parser.add_argument("--data", type=Path, default=DATA, help="a folder with benchmarks/{gsm8k_test,math500}.jsonl")
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--dtype", choices=["float32", "bfloat16"], default="float32")
    parser.add_argument("--gguf", type=Path, help="the model at that precision; without it, llama.cpp is left out")
    parser.add_argument("--llama-server", default="llama-server", help="one that is built for this processor")
    parser.add_argument("--peers", default="", help="a regular expression: try only the peers whose names match")
    parser.add_argument("--requests", type=int, help="an even number")
    parser.add_argument("--longest", type=int, help="the most tokens that a request asks for, 16 or more")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--clock", choices=["wall", "processor"], default="wall", help="processor, on a busy machine")
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    folder, (count, longest) = model_folder(options.model), (16, 128) if options.quick else (64, 256)
    rng = random.Random(options.seed)
    requests = requests_from(options.data, Codec(folder), options.requests or count, options.longest or longest, rng)
    if not (peers := peers_of(options, folder, requests)):
        raise SystemExit(f"No peer's name matches {options.peers}. llama.cpp also needs --gguf.")
    ways: dict[str, Way] = {"ours": (ours, folder, options.dtype, requests), **peers}
    runs: dict[str, list[Timed]] = {name: [] for name in ways}

    def run(name: str) -> None:
        runs[name].append(in_new_process(*ways[name]))
        print(f"{name}: {speeds_of(runs[name], options.clock)[-1]:.1f}", file=sys.stderr)

    for name in ways:
        run(name)
    fastest = max(peers, key=lambda name: speeds_of(runs[name], options.clock))
    for name in ["ours", fastest] * (options.runs - 1):
        run(name)
    details = {name: figures_of(each, runs["ours"][0], options.clock) for name, each in runs.items()}
    own, peer = details["ours"]["median"], max(details[name]["median"] for name in peers)
    figures = {"ours": own, "peer": peer, "ratio": round(own / peer, 2), "unit": f"tokens per {options.clock} second"}
    print(json.dumps(figures | {"requests": len(requests), "details": details}))


if __name__ == "__main__":
    main()
