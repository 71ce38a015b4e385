"""Opens the engine that this environment holds, as CASPO does and as a server's operator does."""

import asyncio
import importlib.util
import json
import os
import socket
import subprocess
import sys
import time
from contextlib import AsyncExitStack, suppress
from pathlib import Path

import httpx
import psutil
import yaml

from caspo.engines.factory import open_engine

KIND = next((kind for kind in ("sglang", "vllm") if importlib.util.find_spec(kind)), "transformers")
OPTIONS = yaml.safe_load(Path(__file__).with_name("cpu-options.yaml").read_text()).get(KIND, {})
KEY = "the-operators-key"


def sleeping(settings):
    """As on a GPU, where that is the default."""
    options = {"sglang": {"enable_memory_saver": True}, "vllm": {"enable_sleep_mode": True}}.get(KIND, {})
    return settings.model_copy(update={"options": settings.options | options})


class Opened:
    """An engine that stays open between tests, on an event loop of its own."""

    def __init__(self, codec, settings):
        self.runner, self._stack = asyncio.Runner(), AsyncExitStack()
        self._opening = open_engine(codec, settings)

    def __enter__(self):
        try:
            self.engine = self.runner.run(self._stack.enter_async_context(self._opening))
        except BaseException:
            self.runner.close()
            raise
        return self

    def __exit__(self, *_):
        with self.runner:
            self.runner.run(self._stack.aclose())

    def __call__(self, *requests):
        async def together():
            return await asyncio.gather(*map(self.engine.generate, requests))

        completions = self.runner.run(together())
        return completions if len(requests) > 1 else completions[0]


class OperatorsServer:
    def __init__(self, settings, folder, log):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url, self.log = f"http://127.0.0.1:{self.port}", log
        options = settings.options | {"host": "127.0.0.1", "port": self.port, "dtype": "float32", "api_key": KEY}
        if settings.kind == "sglang":
            self.command, self.ready_path = ["sglang.launch_server", "--model-path", str(folder)], "/ready"
            options |= {"device": "cpu", "grammar_backend": "none", "chunked_prefill_size": 32}
        else:
            self.command, self.ready_path = ["vllm.entrypoints.cli.main", "serve", str(folder)], "/health"
            options |= {"enable_prompt_tokens_details": True, "max_num_seqs": 8, "max_num_batched_tokens": 32}
            options |= {"gpu_memory_utilization": settings.memory_fraction}
        for name, value in options.items():
            self.command.append("--" + name.replace("_", "-"))
            if value is not True:
                self.command.append(json.dumps(value) if isinstance(value, dict) else str(value))

    def start(self, **environment):
        keeper = [sys.executable, "-m", "caspo.engines.keeper", sys.executable, "-m"]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                keeper + self.command,
                env=os.environ | environment,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def wait(self):
        for _ in range(3000):
            assert self.process.poll() is None, self.log.read_text()[-3000:]
            with suppress(httpx.TransportError):
                if httpx.get(self.url + self.ready_path, headers={"Authorization": f"Bearer {KEY}"}).is_success:
                    return
            time.sleep(0.2)
        raise AssertionError(self.log.read_text()[-3000:])

    def stop(self):
        self.process.communicate()


def descendants():
    return set(psutil.Process().children(recursive=True))


def running(processes):
    alive = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            alive += [process] * (process.status() != psutil.STATUS_ZOMBIE)
    return alive


def listening(processes):
    sockets = [each for process in running(processes) for each in process.net_connections()]
    return {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN}
