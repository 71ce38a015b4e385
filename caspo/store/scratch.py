"""Temporary folders that do not outlive their process for long, even if it is killed."""

import fcntl
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PREFIX = ".caspo-scratch-"


def _sweep(parent: Path) -> None:
    """A folder is made only once its lock is held, and the kernel drops the locks of a process that dies."""
    for lock in parent.glob(f"{PREFIX}*.lock"):
        with suppress(OSError), lock.open("r+") as file:  # it is in use, another user's, or gone
            if (folder := lock.with_suffix("")).exists():
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(folder)
                lock.unlink()


@contextmanager
def scratch_in(parent: Path) -> Iterator[Path]:
    """First removes those that killed processes left there, each of which may hold a model."""
    parent.mkdir(parents=True, exist_ok=True)
    _sweep(parent)
    with tempfile.NamedTemporaryFile(prefix=PREFIX, suffix=".lock", dir=parent) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        folder = Path(lock.name).with_suffix("")
        folder.mkdir(0o700)
        try:
            yield folder
        finally:
            shutil.rmtree(folder)
