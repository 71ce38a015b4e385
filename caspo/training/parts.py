"""An artifact of which each rank writes and reads a part. They share no disk, only the run's store."""

import json
import os
import re
import secrets
import threading
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import torch.distributed as dist

from caspo.store.artifacts import Artifact, Job, hashes_in
from caspo.training.nodes import PATIENCE
from caspo.training.ranks import gather, rank

Hashes = dict[str, str]  # file -> SHA-256
_OF_ONE_RANK = re.compile(r"(?:zero_pp_rank|rng_state)_(\d+)[^/]*$")  # as DeepSpeed and transformers name them


def _owner_of(name: str) -> int | None:
    """The rank that writes this file and alone reads it. Any other file is the first rank's, and all may read it."""
    found = _OF_ONE_RANK.search(name)
    return int(found[1]) if found else None


def fetch_own_part(artifact: Artifact, folder: Path) -> None:
    """Links what this rank reads into `folder`. The rest is there as empty files, since DeepSpeed looks for them."""
    own = [name for name in artifact.manifest.files if _owner_of(name) in (None, rank())]
    fetched = artifact.fetch(own)
    for name in artifact.manifest.files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if name in own:
            (folder / name).symlink_to(fetched / name)
        else:
            (folder / name).touch()


def _hand_in(name: str, own: Hashes | None) -> list[Hashes | None]:
    """The first rank gets every rank's part. This goes through torchrun's store, as training is using the group."""
    if not dist.is_initialized():
        return [own]
    board = dist.TCPStore(os.environ["MASTER_ADDR"], int(os.environ["MASTER_PORT"]), timeout=PATIENCE)
    board.set(f"caspo/{name}/{rank()}", json.dumps(own))
    numbers = range(dist.get_world_size()) if rank() == 0 else []
    return [json.loads(board.get(f"caspo/{name}/{number}")) for number in numbers]


class Upload:
    """Every rank makes one at the same time. `write` fills a folder of its own, and is all that training waits for.

    The first rank writes the manifest when all parts are in the store, and then calls `once_whole`.
    """

    def __init__(self, job: Job, write: Callable[[Path], None], once_whole: Callable[[], None]) -> None:
        self._job, self._once_whole = job, once_whole
        self._name = gather(secrets.token_hex(6))[0]  # so that the parts of two attempts cannot mix
        self._error: Exception | None = None
        with ExitStack() as scratch:
            folder = scratch.enter_context(job.scratch())
            write(folder)
            self._thread = threading.Thread(target=self._run, args=[folder, scratch.pop_all()], daemon=True)
        self._thread.start()

    def _put(self, folder: Path) -> Hashes:
        for path in [path for path in folder.rglob("*") if path.is_file()]:
            if (_owner_of(path.name) or 0) != rank():
                path.unlink()
        hashes = hashes_in(folder)
        self._job.store.backend.put(folder, f"{self._job.path}/{self._name}")
        return hashes

    def _run(self, folder: Path, scratch: ExitStack) -> None:
        own = None
        try:
            try:
                with scratch:
                    own = self._put(folder)
            finally:  # a rank that fails says so, or the first would wait for it
                parts = _hand_in(self._name, own)
            if parts and None not in parts:
                self._job.seal(self._name, {name: each for part in parts if part for name, each in part.items()})
                self._once_whole()
        except Exception as error:
            self._error = error

    def is_running(self) -> bool:
        """Raises the error of one that has failed."""
        running = self._thread.is_alive()
        if self._error:
            raise self._error
        return running

    def join(self) -> None:
        self._thread.join()
