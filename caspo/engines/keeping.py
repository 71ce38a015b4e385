"""Keeps engines from one stage to the next, so that a run does not wait for them to start again.

Only one model is on the devices at a time. The others rest: a server sleeps, and the embedded engine is closed.
"""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AbstractAsyncContextManager, ExitStack, asynccontextmanager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from caspo.core.running import run_coroutine
from caspo.engines.protocol import Engine
from caspo.models.calibration import Calibration
from caspo.models.codec import Codec
from caspo.models.folders import model_calibration, model_folder
from caspo.recipe.engine import EngineSettings

if TYPE_CHECKING:
    from caspo.engines.embedded import EmbeddedEngine


class KeptEngine(Protocol):
    """Each stage has an event loop of its own, so nothing that it keeps may belong to one."""

    def open(self, codec: Codec) -> AbstractAsyncContextManager[Engine]:
        """It answers as an engine that was started for this model would."""

    async def rest(self) -> None:
        """Frees the devices' memory."""

    def end(self) -> None:
        """It can still be opened afterwards, and then starts anew."""


class KeptEmbedded:
    """All of its start is the loading of weights, so it is simply made anew for other ones."""

    def __init__(self, settings: EngineSettings) -> None:
        self._settings = settings
        self._engine: EmbeddedEngine | None = None
        self._folder: Path | None = None

    @asynccontextmanager
    async def open(self, codec: Codec) -> AsyncIterator[Engine]:
        from caspo.engines.embedded import EmbeddedEngine

        if codec.folder != self._folder:
            self.end()
        if self._engine:
            self._engine.reopen()
        else:
            self._engine, self._folder = EmbeddedEngine(codec, self._settings), codec.folder
        yield self._engine

    async def rest(self) -> None:
        self.end()

    def end(self) -> None:
        engine, self._engine = self._engine, None
        if engine:
            engine.close()


@dataclass
class _Place:
    role: str
    settings: EngineSettings
    engine: KeptEngine
    in_use: bool = False


@dataclass
class _Fetched:
    model: str
    calibration: Calibration | None  # with another, a model on S3 gets another folder
    folder: Path

    @cached_property
    def codec(self) -> Codec:
        return Codec(self.folder)


class Keep:
    """An engine for each role and settings that have been asked for."""

    def __init__(self, endings: ExitStack) -> None:
        self.rests_after_use = False
        self._endings = endings
        self._places: list[_Place] = []
        self._last: _Fetched | None = None

    def fetched(self, model: str) -> _Fetched:
        """Finding a stored model's folder hashes all its weights, which a stage need not do again after the last."""
        calibration, last = model_calibration(model), self._last
        if not (last and (last.model, last.calibration) == (model, calibration) and last.folder.is_dir()):
            last = self._last = _Fetched(model, calibration, model_folder(model))
        return last

    @property
    def idle(self) -> list[KeptEngine]:
        return [place.engine for place in self._places if not place.in_use]

    def _place_for(self, role: str, settings: EngineSettings, make: Callable[[], KeptEngine]) -> _Place:
        for place in self._places:
            if (place.role, place.settings) == (role, settings) and not place.in_use:
                return place
        place = _Place(role, settings, make())
        self._endings.callback(place.engine.end)
        self._places.append(place)
        return place

    @asynccontextmanager
    async def open(
        self, codec: Codec, settings: EngineSettings, role: str, make: Callable[[], KeptEngine]
    ) -> AsyncIterator[Engine]:
        place = self._place_for(role, settings, make)
        place.in_use = True
        try:
            await self.make_room()
            async with place.engine.open(codec) as engine:
                yield engine
            if self.rests_after_use:
                await place.engine.rest()
        except BaseException:
            place.engine.end()  # it may be half loaded, or still at work on requests that nobody waits for
            raise
        finally:
            place.in_use = False

    async def make_room(self) -> None:
        for engine in self.idle:
            await engine.rest()


_keep: ContextVar[Keep | None] = ContextVar("keep", default=None)


def current_keep() -> Keep | None:
    return _keep.get()


@contextmanager
def keeping_engines() -> Iterator[None]:
    """Within the block, an engine that is closed stays ready for its next use. All end with the block."""
    with ExitStack() as endings:
        endings.callback(_keep.reset, _keep.set(Keep(endings)))
        yield


def folder_of(model: str) -> Path:
    """With its weights."""
    keep = current_keep()
    return keep.fetched(model).folder if keep else model_folder(model)


def codec_of(model: str) -> Codec:
    keep = current_keep()
    return keep.fetched(model).codec if keep else Codec(model_folder(model))


def make_room() -> None:
    """Call it before loading a model in any other way than `open_engine`, as training does."""
    if (keep := current_keep()) and keep.idle:
        run_coroutine(keep.make_room())


@contextmanager
def resting_after_use() -> Iterator[None]:
    """For work that loads a model by itself once it has closed an engine."""
    if not (keep := current_keep()):
        yield
        return
    before, keep.rests_after_use = keep.rests_after_use, True
    try:
        yield
    finally:
        keep.rests_after_use = before
