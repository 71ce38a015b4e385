"""Local copies of remote folders, shared by a machine's processes and kept under a size limit.

An entry is a folder with `files/`, a `held` file on which its users keep a shared lock, and a `filling` lock.
The kernel drops the locks of a process that dies, so nothing is ever left locked.
"""

import fcntl
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from caspo.store.manifest import digest_of

MAX_ENTRIES = 1000  # all are measured before each download
LARGE_BYTES = 64 * 2**20
# Nobody says when they have finished with a folder, so a process holds those that it asked for last:
# two large ones (a model, and a judge or a checkpoint), which any number of small ones must not displace.
_HELD_LARGE, _HELD_SMALL = 2, 32
_held: dict[Path, tuple[IO[str], bool]] = {}  # entry -> its lock, and whether it is large; oldest first


def cache_root() -> Path:
    usual = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "caspo")
    return Path(os.environ.get("CASPO_CACHE") or usual).expanduser().resolve()


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _size(entry: Path) -> int:
    total = 0
    for folder, _, names in os.walk(entry):
        for name in names:
            with suppress(FileNotFoundError):  # another process has just finished downloading it
                total += Path(folder, name).lstat().st_size
    return total


def _hold(entry: Path, lock: IO[str], large: bool) -> None:
    if entry in _held:
        _held.pop(entry)[0].close()
    _held[entry] = lock, large
    alike = [each for each, (_, is_large) in _held.items() if is_large == large]
    for older in alike[: -(_HELD_LARGE if large else _HELD_SMALL)]:
        _held.pop(older)[0].close()


class Cache:
    def __init__(self, root: Path, limit_bytes: float) -> None:
        self.root, self.limit_bytes = root, limit_bytes

    @contextmanager
    def filling(self, identity: object) -> Iterator[Path]:
        """The entry for `identity`, which no other process fills meanwhile. It stays held afterwards."""
        entry = self.root / digest_of(identity)[:24]
        self.root.mkdir(parents=True, exist_ok=True)
        with _locked(self.root / "lock"):
            entry.mkdir(exist_ok=True)
            lock = (entry / "held").open("a+")
            fcntl.flock(lock, fcntl.LOCK_SH)
            os.utime(entry)
        try:
            with _locked(entry / "filling"):
                (entry / "files").mkdir(exist_ok=True)
                yield entry
        finally:
            with _locked(self.root / "lock"):
                _hold(entry, lock, _size(entry) >= LARGE_BYTES)

    def make_room(self, needed: int) -> None:
        """Removes the entries that were used longest ago and that nobody holds."""
        with _locked(self.root / "lock"):
            ours = (each for each in self.root.iterdir() if re.fullmatch("[0-9a-f]{24}", each.name))
            entries = sorted(ours, key=lambda each: each.stat().st_mtime)
            sizes = {entry: _size(entry) for entry in entries}
            excess = max(sum(sizes.values()) + needed - self.limit_bytes, needed - shutil.disk_usage(self.root).free)
            for place, entry in enumerate(entries):
                if excess <= 0 and len(entries) - place <= MAX_ENTRIES:
                    return
                with suppress(BlockingIOError, PermissionError):  # it is held, or another user's
                    with (entry / "held").open("a") as lock:
                        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(entry)
                    excess -= sizes[entry]
