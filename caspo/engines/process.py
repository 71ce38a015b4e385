"""A server in processes of its own, on loopback. Ending them frees all of their memory, whatever state they are in."""

import asyncio
import os
import re
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import httpx
import yaml

from caspo.core.errors import CaspoError, CrashError
from caspo.engines.toolchain import toolchain_environment

HOST = "127.0.0.1"
START_SECONDS = 1800  # a first start compiles kernels and captures CUDA graphs
END_SECONDS = 60
BAD_ARGUMENTS = 2  # argparse's status
PYTHON = [sys.executable, "-P", "-m"]  # -P: a file in the working folder cannot stand in for a library
# Ranks find each other on loopback, and nothing is reported to anyone.
ENVIRONMENT = {"GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo", "DO_NOT_TRACK": "1"}
# What torchrun tells a training rank. A server that the rank starts would take itself for a member of its group.
_OF_A_RANK = re.compile(r"(LOCAL_|GROUP_|ROLE_)?(RANK|WORLD_SIZE)|MASTER_(ADDR|PORT)|TORCHELASTIC_\w+")


@dataclass(frozen=True)
class Launch:
    command: list[str]  # a module and its arguments; it takes `--config FILE`
    options: dict[str, Any]
    environment: dict[str, str]
    ready_path: str
    key_options: tuple[str, ...] = ("api_key",)  # each is given the server's random key


@dataclass(frozen=True)
class Server:
    name: str
    url: str
    key: str
    ready_path: str
    process: subprocess.Popen[bytes]
    log: Path

    def watch(self) -> None:
        if (status := self.process.poll()) is not None:
            raise self._failure(f"ended with status {status}")

    async def ready(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        async with httpx.AsyncClient(headers={"Authorization": f"Bearer {self.key}"}, trust_env=False) as client:
            while time.monotonic() < deadline:
                self.watch()
                with suppress(httpx.TransportError):
                    if (await client.get(self.url + self.ready_path)).is_success:
                        return
                await asyncio.sleep(0.25)
        raise self._failure(f"was not ready after {START_SECONDS} seconds")

    def _failure(self, what: str) -> CaspoError:
        would_recur = self.process.returncode == BAD_ARGUMENTS or "out of memory" in self._last_words.lower()
        return (CaspoError if would_recur else CrashError)(
            f"{self.name} {what}:\n{self._last_words} Check the engine's options; if memory ran out, "
            "change memory_fraction, lower context_length or raise tensor_parallel."
        )

    @cached_property
    def _last_words(self) -> str:
        """The cause is often a worker's error, far above the last line, so the whole log is kept."""
        text = self.log.read_text(errors="replace")
        with tempfile.NamedTemporaryFile("w", prefix="caspo-engine-", suffix=".log", delete=False) as kept:
            kept.write(text)
        lines = text.splitlines()
        errors = list(dict.fromkeys(line for line in lines if "Error: " in line or ": error: " in line))
        return "\n".join([*(line[:400] for line in errors[-6:] or lines[-12:]), f"Its log is {kept.name}."])


def _inherited() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not _OF_A_RANK.fullmatch(name)} | ENVIRONMENT


@contextmanager
def start(name: str, plan: Callable[[Path], Launch], environment: dict[str, str]) -> Iterator[Server]:
    """Starts what `plan` makes of a private folder, without waiting for it to be ready."""
    with tempfile.TemporaryDirectory(prefix="caspo-engine-") as private, socket.socket() as reserved:
        # Bound but not listening: the server can take the port, and nothing is given it by chance meanwhile.
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind((HOST, 0))
        port, key = reserved.getsockname()[1], "k" + secrets.token_hex(16)
        launch, config, log = plan(Path(private)), Path(private, "config.yaml"), Path(private, "log")
        # In a file, because other users of the machine can read a command line and reach loopback.
        options = launch.options | {"host": HOST, "port": port} | dict.fromkeys(launch.key_options, key)
        flags = {option.replace("_", "-"): value for option, value in options.items()}
        config.write_text(yaml.safe_dump(flags, sort_keys=False))  # the later of two spellings of a flag wins
        with log.open("wb") as output:
            process = subprocess.Popen(
                [*PYTHON, "caspo.engines.keeper", *PYTHON, *launch.command, "--config", str(config)],
                env=_inherited() | toolchain_environment(Path(private)) | launch.environment | environment,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        try:
            yield Server(name, f"http://{HOST}:{port}", key, launch.ready_path, process, log)
        finally:
            # Waits, so that the next stage finds the GPUs empty. A forked child may be holding the pipe open.
            with suppress(subprocess.TimeoutExpired):
                process.communicate(b"end\n", timeout=END_SECONDS)
            if process.returncode is None or process.returncode < 0:  # the keeper is stuck, or was itself killed
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
