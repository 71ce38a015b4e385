"""An engine behind HTTP. SGLang and vLLM differ only in a `Dialect`; every outcome is decided here, once."""

import importlib.util
import logging
import math
import os
import shutil
from bisect import bisect_left
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any, Protocol

from caspo.core.errors import CaspoError
from caspo.core.progress import say
from caspo.core.records import Finish, Trace
from caspo.engines import process
from caspo.engines.endpoint import Endpoint, Refused, key_from
from caspo.engines.protocol import Completion, Request
from caspo.engines.routing import Router
from caspo.models.calibration import read_calibration
from caspo.models.codec import Codec
from caspo.models.marks import UNKNOWN, weights_mark
from caspo.recipe.engine import EngineSettings

log = logging.getLogger(__name__)

KEY_VARIABLE = "CASPO_ENGINE_API_KEY"
RETRIES, FIRST_RETRIES = 9, 5  # about two minutes for a server that has answered before, else 15 seconds
# Sent with every request: a server fills in what is left out from generation_config.json or its own flags.
NEUTRAL_SAMPLING = {"top_k": -1, "min_p": 0, "repetition_penalty": 1, "presence_penalty": 0, "frequency_penalty": 0}
NO_SPECULATION = "Speculative decoding accepts tokens without measuring their entropy."


def _endpoint(url: str, **options: Any) -> Endpoint:
    return Endpoint(url, key_name=KEY_VARIABLE, retries=RETRIES, **options)


@dataclass(frozen=True)
class Reply:
    trace: Trace
    cached_tokens: int
    weights: int  # the mark of the weights that answered
    probe: int  # and of the probe that made the scores


class Dialect(Protocol):
    """One server's API. An instance talks to one server."""

    name: str
    package: str  # also the name of our extra
    sleep_option: str  # the flag with which a server must be started, for `sleep` to free any memory
    endpoint: Endpoint

    def __init__(self, endpoint: Endpoint) -> None: ...

    @staticmethod
    def launch(codec: Codec, settings: EngineSettings, private: Path) -> process.Launch:
        """`settings` has no `auto` left in it."""

    async def greet(self) -> int:
        """Checks the server's settings, and returns the context length within which it takes every request."""

    async def generate(self, request: Request, end_ids: list[int]) -> Reply | None:
        """None if the plugin did not answer."""

    async def sleep(self) -> None:
        """Discards the weights and the prefix cache, and frees their memory."""

    async def wake(self, folder: Path) -> None:
        """With the weights and the probe in `folder`, which must fit the network that the server has."""


def ending(codec: Codec, token_ids: list[int], stop: tuple[str, ...]) -> tuple[int, Finish] | None:
    """How many of these tokens to keep and why, if an end token or a stop string is among them."""
    end = next((index + 1 for index, token in enumerate(token_ids) if token in codec.end_ids), None)
    if stop:
        pieces = codec.pieces(token_ids[: end - 1] if end else token_ids)
        text = "".join(pieces)
        if matches := [text.index(string) + len(string) for string in stop if string in text]:
            return bisect_left(list(accumulate(map(len, pieces))), min(matches)) + 1, "stop"
    return (end, "end") if end else None


class ServedEngine:
    def __init__(self, codec: Codec, replicas: list[Dialect], context_length: int, max_in_flight: int) -> None:
        self.codec, self.replicas, self.context_length = codec, replicas, context_length
        self._router = Router(len(replicas), slack=max_in_flight // 8)
        self._weights = weights_mark(codec.folder)
        self._probe = calibration.mark if (calibration := read_calibration(codec.folder)) else None

    def start_afresh(self) -> None:
        """A server's rounding depends on its batches anyway, so its cache is kept."""

    async def generate(self, request: Request) -> Completion:
        room = self.context_length - len(request.prompt_ids)
        if room <= 0:
            return Completion(Trace(), "overlong")
        budget, trace, cached = min(request.max_tokens, room), Trace(), 0
        with self._router.route(request.prompt_ids) as replica:
            # Once, unless a server stops for a reason of its own, such as a cap or an end token that is none of ours.
            while len(trace) < budget:
                rest = replace(request, prompt_ids=request.prompt_ids + trace.token_ids, max_tokens=budget - len(trace))
                reply = await self._ask(self.replicas[replica], rest)
                cached = cached if trace else reply.cached_tokens
                trace += reply.trace
                # Servers can run past a stop string.
                if found := ending(self.codec, trace.token_ids, request.stop):
                    return Completion(trace[: found[0]], found[1], cached)
        return Completion(trace, "length", cached)

    async def probe(self) -> None:
        for replica in self.replicas:
            reply = await self._ask(replica, Request(self.codec.encode("1")[:1], max_tokens=2))
            if UNKNOWN in (reply.weights, self._weights):
                log.warning("Cannot tell whether %s serves the weights in %s", replica.endpoint.url, self.codec.folder)

    async def _ask(self, replica: Dialect, request: Request) -> Reply:
        """Every reply is checked, since a server can come back from a restart as another."""
        reply = await replica.generate(request, sorted(self.codec.end_ids))
        server = f"{replica.name} at {replica.endpoint.url}"
        if reply is None:
            raise CaspoError(
                f"{server} returned no entropy. Install this version of CASPO with its {replica.package} extra "
                f"in the server's environment, let {replica.package.upper()}_PLUGINS include caspo_entropy "
                "if it is set, turn speculative decoding off, and restart the server."
            )
        if reply.weights != self._weights and UNKNOWN not in (reply.weights, self._weights):
            raise CaspoError(
                f"{server} serves other weights than {self.codec.folder}. Restart it on that model, "
                "or unset the engine's url so that CASPO starts an engine for each round's model."
            )
        values = reply.trace.entropies + reply.trace.logprobs
        if not values or not all(value is not None and math.isfinite(value) for value in values):
            raise CaspoError(f"{server} returned no numbers. Check the weights, and use dtype bfloat16 or float32.")
        return reply if reply.probe == self._probe else replace(reply, trace=replace(reply.trace, scores=[]))


@asynccontextmanager
async def serve(dialect: type[Dialect], codec: Codec, settings: EngineSettings) -> AsyncIterator[ServedEngine]:
    """The server at the settings' URL, or servers that last as long as the block."""
    settings = within_context(settings, codec)
    with ExitStack() as processes:
        if settings.url:
            url = settings.url.rstrip("/").removesuffix("/v1")
            endpoints = [_endpoint(url, key=key_from(KEY_VARIABLE), concurrency=settings.max_in_flight)]
        else:
            servers = await start(dialect, codec, resolved(settings), processes.enter_context)
            endpoints = [endpoint_of(server, settings) for server in servers]
        async with connected(dialect, codec, settings, endpoints) as engine:
            yield engine


def within_context(settings: EngineSettings, codec: Codec) -> EngineSettings:
    wanted = min(settings.context_length or codec.context_length, codec.context_length)
    return settings.model_copy(update={"context_length": wanted})


def endpoint_of(server: process.Server, settings: EngineSettings) -> Endpoint:
    return _endpoint(
        server.url, key=server.key, concurrency=settings.max_in_flight, watch=server.watch, use_proxy=False
    )


@asynccontextmanager
async def connected(
    dialect: type[Dialect], codec: Codec, settings: EngineSettings, endpoints: list[Endpoint]
) -> AsyncIterator[ServedEngine]:
    """Checks that each server has this model's weights and the plugin."""
    wanted = settings.context_length or codec.context_length
    async with AsyncExitStack() as stack:
        replicas = [dialect(await stack.enter_async_context(endpoint)) for endpoint in endpoints]
        context_length = min(wanted, *[await _greet(replica) for replica in replicas])
        if context_length < wanted:
            log.warning("%s has room for a context of %d tokens, not %d", dialect.name, context_length, wanted)
        engine = ServedEngine(codec, replicas, context_length, settings.max_in_flight)
        await engine.probe()
        yield engine


async def _greet(replica: Dialect) -> int:
    try:
        return await replica.greet()
    except (Refused, LookupError, TypeError) as error:
        raise CaspoError(
            f"{replica.endpoint.url} does not answer as {replica.name} does ({error}). Check the engine's url and kind."
        ) from None


async def start(
    dialect: type[Dialect], codec: Codec, settings: EngineSettings, enter: Callable[[Any], process.Server]
) -> list[process.Server]:
    """One server for each data-parallel replica, all loading at once. The settings must be `resolved`."""
    if not importlib.util.find_spec(dialect.package):
        raise CaspoError(
            f"{dialect.name} is not installed. Run `pip install '.[{dialect.package}]'` in CASPO's folder, "
            "or set the engine's url to a running server."
        )
    say(f"Starting {dialect.name}")
    plan = partial(dialect.launch, codec, settings)
    servers = [enter(process.start(dialect.name, plan, devices)) for devices in share_devices(settings)]
    for server in servers:
        await server.ready()
    return servers


def resolved(settings: EngineSettings) -> EngineSettings:
    """With no `auto` left, and with the options checked and in one spelling."""
    from caspo.models.devices import pick_device

    options = {name.lstrip("-").replace("-", "_"): value for name, value in settings.options.items()}
    for name, value in options.items():
        if name.startswith(("speculative", "spec_")) and value:
            raise CaspoError(f"{NO_SPECULATION} Remove {name} from the engine's options.")
        if name in ("host", "port", "api_key", "config"):
            raise CaspoError(f"Remove {name} from the engine's options, or start the server yourself and set url.")
    device = pick_device(settings.device).type
    if settings.device == "auto" and device == "cpu" and shutil.which("nvidia-smi"):
        raise CaspoError(
            "This machine has NVIDIA's driver, but torch can use no GPU. SGLang and vLLM need CUDA 13, and so "
            "driver R580 or newer: see what nvidia-smi prints. Or set the engine's kind to transformers."
        )
    if device == "mps":
        raise CaspoError("Only the transformers engine runs on device mps. Set the engine's kind to transformers.")
    dtype = settings.dtype if settings.dtype != "auto" else "bfloat16" if device == "cuda" else "float32"
    options = {name: value for name, value in options.items() if value is not None}
    return settings.model_copy(update={"device": device, "dtype": dtype, "options": options})


def share_devices(settings: EngineSettings) -> list[dict[str, str]]:
    """Each replica's environment, which gives it `tensor_parallel` GPUs of its own.

    They start at the GPU that this process uses, so a training rank's server is on that rank's.
    """
    if settings.device != "cuda":
        return [{}] * settings.data_parallel
    import torch

    width, needed = settings.tensor_parallel, settings.tensor_parallel * settings.data_parallel
    found = torch.cuda.device_count()  # asks the driver, and leaves no context on any GPU
    if found < needed:
        raise CaspoError(f"tensor_parallel × data_parallel needs {needed} GPUs and there are {found}. Lower them.")
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    devices = visible.split(",") if visible else [str(index) for index in range(found)]
    devices = devices[torch.cuda.current_device() if torch.cuda.is_initialized() else 0 :]
    return [{"CUDA_VISIBLE_DEVICES": ",".join(devices[first : first + width])} for first in range(0, needed, width)]
