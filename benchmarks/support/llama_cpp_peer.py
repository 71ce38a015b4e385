"""Greedy requests answered by llama.cpp's server, all at once."""

import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
from support.timed_answers import Timed, timed

from caspo.engines.protocol import Request

# How it attends, and whether sequences share one cache. Which is fastest depends on the model.
SETTINGS = [f"--flash-attn {flash} {cache}" for cache in ("--kv-unified", "--no-kv-unified") for flash in ("on", "off")]


def _wait_until_up(server: subprocess.Popen[bytes], client: httpx.Client) -> None:
    while server.poll() is None:
        time.sleep(0.2)
        with suppress(httpx.ConnectError):
            if client.get("/health").is_success:
                return
    raise SystemExit(f"llama.cpp exited with {server.returncode}. To see why, run {server.args!r}")


def llama_cpp(program: str, gguf: Path, requests: list[Request], threads: int, settings: str) -> Timed:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    context = len(requests) * max(len(each.prompt_ids) + each.max_tokens + 1 for each in requests)
    arguments = ["-m", gguf, "--host", "127.0.0.1", "--port", port, "--parallel", len(requests), "-c", context]
    arguments += ["--threads", threads, "--cache-ram", 0, *settings.split()]
    server = subprocess.Popen([program, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def complete(request: Request) -> list[int]:
        body = {"prompt": request.prompt_ids, "n_predict": request.max_tokens, "temperature": 0, "return_tokens": True}
        reply = client.post("/completion", json=body | {"samplers": ["top_k"], "top_k": 1})
        return reply.raise_for_status().json()["tokens"]

    def server_seconds() -> float:
        spent = psutil.Process(server.pid).cpu_times()
        return spent.user + spent.system

    limits = httpx.Limits(max_connections=len(requests))
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=3600, limits=limits, trust_env=False) as client:
            _wait_until_up(server, client)
            with ThreadPoolExecutor(len(requests)) as pool:
                return timed(lambda: list(pool.map(complete, requests)), server_seconds)
    finally:
        server.terminate()
        server.wait()
