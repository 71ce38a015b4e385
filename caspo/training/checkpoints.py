"""Saves training at intervals and on SIGTERM, as artifacts, so that another machine can carry on."""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

from pydantic import TypeAdapter

from caspo.core.progress import say
from caspo.recipe.schema import TrainSettings
from caspo.store.artifacts import Job
from caspo.training.endings import TERMINATED, asked_to_stop, deferring_sigterm
from caspo.training.parts import Upload, fetch_own_part
from caspo.training.ranks import gather, rank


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
        self._ranks = settings.ranks
        self._home = ""  # `saving` sets it, once the ZeRO stage is chosen
        self._saved_at = time.monotonic()
        self._alone = settings.ranks == 1
        self._upload: Upload | None = None
        self._restored = ExitStack()  # TRL reads a checkpoint only once it trains

    def _home_of(self, zero: int) -> str:
        return f"{self._job.checkpoints}/{self._job.fingerprint[:12]}-zero{zero}-ranks{self._ranks}"

    def _finished(self, home: str) -> list[str]:
        keys = self._job.store.backend.keys(home)
        return [key.removesuffix("/manifest.json") for key in keys if key.endswith("/manifest.json")]

    def resumable(self, settings: TrainSettings) -> TrainSettings:
        """With `zero: auto` fixed at the stage that has come furthest, since no other stage can read its checkpoint."""
        if settings.zero != "auto" or not settings.sharded:
            return settings
        stages = (2, 3) if rank() == 0 else ()
        own = [(path.rpartition("/")[2], stage) for stage in stages for path in self._finished(self._home_of(stage))]
        saved = gather(own)[0]
        return settings.model_copy(update={"zero": max(saved)[1]}) if saved else settings

    def restore(self, optimizer: Saveable) -> State:
        _end_if_asked()
        latest = gather(self._finished(self._home)[-1:] if rank() == 0 else [])[0]
        if not latest:
            return State()
        folder = Path(self._restored.enter_context(tempfile.TemporaryDirectory()))
        fetch_own_part(self._job.store.require(latest[0]), folder)
        _end_if_asked()
        state = _STATE.validate_json((folder / "state.json").read_bytes())
        if state.log:
            optimizer.load(folder)
        if rank() == 0:
            say(f"{self._job.path}: resuming after update {len(state.log)}")
        return state

    @contextmanager
    def saving(self, zero: int) -> Iterator[None]:
        """Goes around training. SIGTERM waits for the next `save_if_due`, and the block's end for the last upload."""
        self._home = self._home_of(zero)
        with deferring_sigterm(), self._restored:
            try:
                yield
            except BaseException:
                if self._upload and self._alone:  # among several, it might wait for the part of a rank that is dead
                    self._upload.join()
                raise
            self._finish_upload()

    def save_if_due(self, state: State, optimizer: Saveable) -> None:
        """Trainers call this after each update. A checkpoint that falls due during an upload is put off."""
        if self._watcher:
            self._watcher(state.log)
        own = asked_to_stop(), time.monotonic() - self._saved_at >= self._seconds, self._is_uploading()
        stopping, due, uploading = map(any, zip(*gather(own), strict=True))
        if stopping:
            self._finish_upload()
            self._save(state, optimizer)
            self._finish_upload()
            raise SystemExit(TERMINATED)
        if due and not uploading:
            self._save(state, optimizer)

    def _is_uploading(self) -> bool:
        return self._upload is not None and self._upload.is_running()

    def _finish_upload(self) -> None:
        if self._upload:
            self._upload.join()
            gather(self._is_uploading())

    def _save(self, state: State, optimizer: Saveable) -> None:
        backend, name = self._job.store.backend, f"{len(state.reference):09d}-{len(state.log):09d}"

        def write(folder: Path) -> None:
            if state.log:
                optimizer.save(folder)
            if rank() == 0:
                (folder / "state.json").write_bytes(_STATE.dump_json(state))

        def delete_older() -> None:
            """Those that never became whole too."""
            for other in {key.removeprefix(f"{self._home}/").partition("/")[0] for key in backend.keys(self._home)}:
                if other < name:
                    backend.delete(f"{self._home}/{other}")

        self._upload = Upload(replace(self._job, path=f"{self._home}/{name}"), write, delete_older)
        self._saved_at = time.monotonic()


def _end_if_asked() -> None:
    """For a time at which there is nothing to save."""
    if any(gather(asked_to_stop())):
        raise SystemExit(TERMINATED)
