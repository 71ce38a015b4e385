"""Servers that last for a whole run: they sleep while the devices are needed, and wake with the next weights."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager

from caspo.core.dotted import flatten
from caspo.core.errors import CaspoError
from caspo.core.progress import say
from caspo.engines import served
from caspo.engines.process import Server
from caspo.engines.protocol import Engine
from caspo.models.architecture import parsed_config, quantisation, stated_config
from caspo.models.calibration import read_calibration
from caspo.models.codec import Codec
from caspo.recipe.engine import EngineSettings

log = logging.getLogger(__name__)

# Saving a trained model rewrites these in its config.json. The precision and the end tokens come from CASPO.
_REWRITTEN = {"_name_or_path", "transformers_version", "dtype", "use_cache", "eos_token_id", "pad_token_id"}


def contents_of(codec: Codec) -> object:
    """What a server reads as it loads a model. A folder can gain a fitted confidence during a run."""
    calibration = read_calibration(codec.folder)
    return codec.folder, calibration and calibration.mark


def network_of(codec: Codec) -> object:
    """What a server keeps when its weights are replaced. With any other, it must start anew."""
    try:
        # With its defaults, which one version of transformers writes and another leaves out.
        config = json.loads(parsed_config(codec.folder).to_json_string(use_diff=False))
    except CaspoError:  # an architecture that only the server knows
        config = stated_config(codec.folder)
    settings = {key: value for key, value in flatten(config).items() if key.rpartition(".")[2] not in _REWRITTEN}
    return settings, codec.tokenizer.get_vocab()


def can_sleep(dialect: type[served.Dialect], settings: EngineSettings, codec: Codec) -> bool:
    """Neither engine frees a CPU's memory. Quantised weights are repacked at the start, and may not load twice."""
    quantised = quantisation(stated_config(codec.folder)) or settings.options.get("quantization")
    return bool(settings.options.get(dialect.sleep_option, settings.device == "cuda" and not quantised))


class KeptServers:
    """The replicas of one engine. Those that cannot sleep are ended in its place."""

    def __init__(self, dialect: type[served.Dialect], settings: EngineSettings) -> None:
        self._dialect, self._settings = dialect, served.resolved(settings)
        self._processes = ExitStack()
        self._servers: list[Server] = []
        self._can_sleep = False
        self._network: object = None
        self._contents: object = None  # None while they sleep

    @asynccontextmanager
    async def open(self, codec: Codec) -> AsyncIterator[Engine]:
        settings = served.within_context(self._settings, codec)
        if (contents := contents_of(codec)) != self._contents:
            if (network := network_of(codec)) != self._network:
                self.end()
            await self.rest()  # which also empties the prefix cache
            if self._servers:
                say(f"Waking {self._dialect.name}")
                await self._tell_each("wake", lambda replica: replica.wake(codec.folder.resolve()))
            if not self._servers:
                await self._start(codec, settings)
            self._network, self._contents = network, contents
        endpoints = [served.endpoint_of(server, settings) for server in self._servers]
        async with served.connected(self._dialect, codec, settings, endpoints) as engine:
            yield engine

    async def _start(self, codec: Codec, settings: EngineSettings) -> None:
        options, switch = dict(settings.options), self._dialect.sleep_option
        self._can_sleep = can_sleep(self._dialect, settings, codec)
        options.pop(switch, None)
        if self._can_sleep:
            options[switch] = True
        settings = settings.model_copy(update={"options": options})
        self._servers = await served.start(self._dialect, codec, settings, self._processes.enter_context)

    async def rest(self) -> None:
        if not self._can_sleep:
            self.end()
        elif self._contents:
            self._contents = None
            await self._tell_each("sleep", lambda replica: replica.sleep())

    async def _tell_each(self, what: str, order: Callable[[served.Dialect], Awaitable[None]]) -> None:
        """If one fails, all are ended. That frees their memory too, and costs the run only a start."""
        async with AsyncExitStack() as stack:
            endpoints = [served.endpoint_of(server, self._settings) for server in self._servers]
            replicas = [self._dialect(await stack.enter_async_context(endpoint)) for endpoint in endpoints]
            outcomes = await asyncio.gather(*map(order, replicas), return_exceptions=True)
        if failure := next(filter(None, outcomes), None):
            if not isinstance(failure, CaspoError):
                raise failure
            log.warning("%s did not %s, and will be started anew. %s", self._dialect.name, what, failure)
            self.end()

    def end(self) -> None:
        self._servers, self._contents = [], None
        self._processes.close()
