"""Problems answered a second by `caspo serve` under 32 clients, against `caspo evaluate` on the same problems.

Each side has a new process, and is timed once its model has loaded and answered one other question. The peer has as
many problems in flight as there are clients. It runs again with its default, engine.max_in_flight, which no server can
reach with 32 clients. Then the alias moves to another version while the clients go on asking, without retries.

The ratio is by the clock. On a core that other work shares, read `processor_ratio`, which leaves out the clients, and
any engine that has a process of its own.
"""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any

import httpx
import openai
from prometheus_client.parser import text_string_to_metric_families
from support.harness import MODEL, demo_model, in_new_process, parser_of

import caspo
from caspo.core.progress import map_concurrently
from caspo.data.word_problems import word_problems
from caspo.inference.answering import recipe_for
from caspo.models.folders import model_folder
from caspo.store.mlflow.connection import mlflow_client

CLIENTS, NAME, WARM_UP = 32, "served", "What is 3 + 4?"
PATIENCE_SECONDS = 1800  # for the new version to take over


def figures(count: int, in_flight: int, tokens: int, seconds: float, processor_seconds: float) -> dict[str, Any]:
    spent = {"seconds": round(seconds, 2), "processor_seconds": round(processor_seconds, 2)}
    return {"problems": count, "in_flight": min(in_flight, count), "generated_tokens": tokens, **spent}


def evaluate(model: str, file: Path, strategy: str, overrides: list[str]) -> dict[str, Any]:
    with caspo.load(model, overrides) as loaded:
        loaded.solve(WARM_UP, strategy)
        started, spent = time.perf_counter(), time.process_time()
        results = loaded.evaluate(file, strategy).results
        seconds, spent = time.perf_counter() - started, time.process_time() - spent
        count, tokens = (sum(each[key] for each in results) for key in ("n", "generated_tokens"))
        return figures(count, recipe_for(model, overrides).engine.capacity, tokens, seconds, spent)


@contextmanager
def server(strategy: str, overrides: list[str]) -> Iterator[str]:
    options = [f"--model=models:/{NAME}@champion", "--port=0", "--poll-seconds=1", f"--strategy={strategy}"]
    command = [sys.executable, "-m", "caspo", "serve", *options, *(f"--set={each}" for each in overrides)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | {"CASPO_API_KEY": ""}
    ) as process:
        try:
            yield process.stdout.readline().strip() or sys.exit("caspo serve did not start")
        finally:
            process.terminate()


def processor_seconds(url: str) -> float:
    families = text_string_to_metric_families(httpx.get(url.removesuffix("v1") + "metrics").text)
    return next(family.samples[0].value for family in families if family.name == "process_cpu_seconds")


async def serve(url: str, questions: list[str], registry: Any) -> tuple[dict[str, Any], Counter[str]]:
    """The figures, and then the requests across a promotion, by the version that answered or as `dropped`."""
    client = openai.AsyncOpenAI(base_url=url, api_key="none", max_retries=0)

    async def ask(question: str) -> Any:
        return await client.chat.completions.create(model=NAME, messages=[{"role": "user", "content": question}])

    await ask(WARM_UP)
    spent, started = processor_seconds(url), time.perf_counter()
    replies = await map_concurrently(ask, questions, CLIENTS, "serve")
    seconds, spent = time.perf_counter() - started, processor_seconds(url) - spent
    tokens, counts, more = sum(each.usage.completion_tokens for each in replies), Counter(dropped=0), cycle(questions)

    async def keep_asking() -> None:
        while not counts[f"models:/{NAME}/2"]:
            try:
                counts[(await ask(next(more))).model] += 1
            except openai.APIError:
                counts["dropped"] += 1

    promotion = asyncio.to_thread(registry.set_registered_model_alias, NAME, "champion", "2")
    await asyncio.wait_for(asyncio.gather(*(keep_asking() for _ in range(CLIENTS)), promotion), PATIENCE_SECONDS)
    await client.close()
    return figures(len(replies), CLIENTS, tokens, seconds, spent), counts


def registry_with(model: str, folder: Path) -> Any:
    """Two versions of the same weights, of which the first is the champion."""
    os.environ.update(MLFLOW_TRACKING_URI=f"sqlite:///{folder}/mlflow.db", MLFLOW_DISABLE_TELEMETRY="true")
    os.environ.pop("MLFLOW_REGISTRY_URI", None)
    registry = mlflow_client()
    registry.create_registered_model(NAME)
    for _ in range(2):
        registry.create_model_version(NAME, model_folder(model).resolve().as_uri())
    registry.set_registered_model_alias(NAME, "champion", "1")
    return registry


def main() -> None:
    parser = parser_of(__doc__, "32 short answers by the demo's starting model")
    parser.add_argument("--model", help="by default the demo is trained first")
    parser.add_argument("--problems", type=int, default=150)
    parser.add_argument("--strategy", default="cat")
    parser.add_argument("--set", action="append", default=[], dest="overrides", metavar="KEY=VALUE")
    options = parser.parse_args()
    short = ["prompt={question}", "evaluate.max_tokens=4", "search.paths=1"] if options.quick else []
    overrides, strategy = [*short, *options.overrides], options.strategy
    problems = word_problems("test", "easy-word-problems")[: CLIENTS if options.quick else options.problems]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        model = options.model or (MODEL if options.quick else in_new_process(demo_model, folder / "demo"))
        file = folder / "problems.jsonl"
        file.write_text("".join(json.dumps({"question": p.question, "answer": p.answer}) + "\n" for p in problems))
        sides = {
            "peer": in_new_process(evaluate, model, file, strategy, [*overrides, f"engine.max_in_flight={CLIENTS}"])
        }
        if len(problems) > CLIENTS:
            sides["peer_by_default"] = in_new_process(evaluate, model, file, strategy, overrides)
        registry = registry_with(model, folder)
        with server(strategy, overrides) as url:
            ours, promotion = asyncio.run(serve(url, [each.question for each in problems], registry))
    for each in sides.values():
        each["ratio"] = round(each["seconds"] / ours["seconds"], 3)
        each["processor_ratio"] = round(each["processor_seconds"] / ours["processor_seconds"], 3)
    peer = sides["peer"]
    rates = {name: round(side["problems"] / side["seconds"], 2) for name, side in (("ours", ours), ("peer", peer))}
    print(json.dumps({**rates, "ratio": peer["ratio"], "sides": {"ours": ours, **sides}, "promotion": promotion}))
    sys.exit(bool(promotion["dropped"]))


if __name__ == "__main__":
    main()
