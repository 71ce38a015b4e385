"""Which version answers. When an alias moves, the new one loads beside the old, which then finishes its requests."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from caspo.core.errors import CaspoError
from caspo.core.progress import say
from caspo.engines.factory import engine_kind
from caspo.inference.answering import adjusted, by_strategies, recipe_for
from caspo.models.folders import forget_aliases, pinned
from caspo.recipe.engine import EngineSettings
from caspo.serving.settings import ServerSettings
from caspo.serving.version import Version

log = logging.getLogger(__name__)

LONGEST_PAUSE = 600.0  # seconds before a version that would not load is tried again
CLOSING_SECONDS = 5  # to wait for a look-up or a load that is under way


def half_of_the_memory(engine: EngineSettings, beside_another: bool) -> float:
    """The fraction that leaves two engines `memory_fraction` together.

    SGLang takes it of the memory that is free when it starts, of which another has by then reserved its half.
    """
    half = engine.memory_fraction / 2
    return half / (1 - half) if beside_another and engine_kind(engine) == "sglang" else half


class ServedModel:
    """A thread of its own follows the alias, and tries the engine after a request has failed."""

    def __init__(self, settings: ServerSettings) -> None:
        self.settings = settings
        self._registered = settings.model.startswith("models:/")
        self._follows = self._registered and "@" in settings.model
        self.healthy = True
        self.up_to_date = True  # at the last look, the registry answered and its version was the one in service
        self._suspect = False
        self._retry_at, self._failures = dict[str, float](), Counter[str]()
        self._users, self._changed, self._closing = Counter[Version](), threading.Condition(), threading.Event()
        self.current = self._load(self._wanted(), beside_another=False)
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    def close(self) -> None:
        self._closing.set()
        self._watcher.join(CLOSING_SECONDS)
        self.current.close()

    @contextmanager
    def lease(self) -> Iterator[Version]:
        """The current version, which stays open to the end of the block."""
        with self._changed:
            version = self.current
            self._users += Counter([version])
        try:
            yield version
        finally:
            with self._changed:
                self._users -= Counter([version])
                self._changed.notify_all()

    def note_failure(self) -> None:
        self._suspect = True

    def _wanted(self) -> str:
        forget_aliases()
        return pinned(self.settings.model) if self._registered else self.settings.model

    def _load(self, name: str, beside_another: bool) -> Version:
        recipe = recipe_for(name, [*self.settings.overrides, by_strategies([self.settings.strategy])])
        if self._follows:
            fraction = half_of_the_memory(recipe.engine, beside_another)
            recipe = adjusted(recipe, [{"engine": {"memory_fraction": fraction}}])
        version, bound = Version(name, recipe, self.settings), recipe.search.max_error
        say(f"Serving {name}, " + (f"with search.max_error {bound:g}" if bound else "which never abstains"))
        return version

    def _watch(self) -> None:
        while not self._closing.wait(self.settings.poll_seconds):
            if self._suspect or not self.healthy:
                self._try_engine()
            if self._follows:
                self._follow()

    def _try_engine(self) -> None:
        self._suspect = False
        try:
            self.current.try_engine()
            self.healthy = True
        except Exception as error:
            if self.healthy:
                log.error("The engine of %s has failed: %s", self.current.name, error)
            self.healthy = False

    def _follow(self) -> None:
        try:
            wanted = self._wanted()
        except Exception as error:
            if self.up_to_date:
                log.warning("%s stays in service, as its alias cannot be read: %s", self.current.name, error)
            self.up_to_date = False
            return
        if wanted != self.current.name and time.monotonic() >= self._retry_at.get(wanted, 0):
            self.up_to_date = False
            self._switch_to(wanted)
        self.up_to_date = wanted == self.current.name

    def _switch_to(self, name: str) -> None:
        """Returns once the old version has closed, so there are never more than two."""
        try:
            new = self._load(name, beside_another=True)
        except Exception as error:
            self._failures[name] += 1
            pause = min(self.settings.poll_seconds * 2 ** min(self._failures[name], 20), LONGEST_PAUSE)
            self._retry_at[name] = time.monotonic() + pause
            cause = error if isinstance(error, CaspoError) else repr(error)
            log.error("%s stays in service, as %s did not load: %s", self.current.name, name, cause)
            return
        with self._changed:
            old, self.current = self.current, new
            self._changed.wait_for(lambda: old not in self._users)
        old.close()
