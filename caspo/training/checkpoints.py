"""Saves training at intervals and on SIGTERM, as artifacts, so that another machine can carry on."""

import signal
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

from pydantic import TypeAdapter

from caspo.core.progress import say
from caspo.core.running import handling
from caspo.recipe.schema import TrainSettings
from caspo.store.artifacts import Job
from caspo.training.ranks import drafting_together, gather, rank


@dataclass
class State:
    """How far training has come, apart from weights and optimizer state."""

    reference: dict[int, list[float]] = field(default_factory=dict)  # pair -> chosen and rejected log-probability
    log: list[dict[str, float]] = field(default_factory=list)  # one entry for each update


_STATE = TypeAdapter(State)
Watcher = Callable[[list[dict[str, float]]], None]  # is given the log so far


class Saveable(Protocol):
    """Weights and optimizer state."""

    def save(self, folder: Path) -> None: ...

    def load(self, folder: Path) -> None: ...


class Checkpoints:
    """They are filed under the job's fingerprint, so nothing of a run with other settings is ever resumed."""

    def __init__(self, job: Job, settings: TrainSettings, watcher: Watcher | None = None) -> None:
        self._watcher = watcher
        self._job, self._seconds = job, 60 * settings.checkpoint_minutes
        self.title = job.path
        self._home = f"{job.checkpoints}/{job.fingerprint[:12]}-zero{settings.zero}-ranks{settings.ranks}"
        self._saved_at = time.monotonic()
        self._terminated = False

    def _finished(self) -> list[str]:
        keys = self._job.store.backend.keys(self._home)
        return [key.removesuffix("/manifest.json") for key in keys if key.endswith("/manifest.json")]

    def restore(self, optimizer: Saveable) -> State:
        latest = self._finished()[-1:] if rank() == 0 else []
        folder: Path | None = gather(self._job.store.require(latest[0]).fetch() if latest else None)[0]
        if not folder:
            return State()
        state = _STATE.validate_json((folder / "state.json").read_bytes())
        if state.log:
            optimizer.load(folder)
        if rank() == 0:
            say(f"{self._job.path}: resuming after update {len(state.log)}")
        return state

    def catching_sigterm(self) -> AbstractContextManager[None]:
        return handling(signal.SIGTERM, lambda *_: setattr(self, "_terminated", True))

    def save_if_due(self, state: State, optimizer: Saveable) -> None:
        """Trainers call this after each update."""
        if self._watcher:
            self._watcher(state.log)
        votes = gather((self._terminated, time.monotonic() - self._saved_at >= self._seconds))
        if any(terminated or due for terminated, due in votes):
            path = f"{self._home}/{len(state.reference):09d}-{len(state.log):09d}"
            with drafting_together(replace(self._job, path=path)) as draft:
                if state.log:
                    optimizer.save(draft.folder)
                if rank() == 0:
                    (draft.folder / "state.json").write_bytes(_STATE.dump_json(state))
            for older in self._finished()[:-1] if rank() == 0 else []:
                self._job.store.backend.delete(older)
            self._saved_at = time.monotonic()
        if any(terminated for terminated, _ in votes):
            raise SystemExit(128 + signal.SIGTERM)
