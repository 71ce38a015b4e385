"""A store in a local or mounted folder."""

import fcntl
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from caspo.core.errors import CaspoError
from caspo.store.backend import Stored
from caspo.store.scratch import scratch_in


class FolderBackend:
    def __init__(self, location: str) -> None:
        if "://" in location:
            raise CaspoError(f"{location}: a run is kept in a folder or under s3://. Give one of those.")
        self.root = Path(location).expanduser().resolve()
        if self.root.is_file():
            raise CaspoError(f"{location} is a file. Give a folder.")

    def uri(self, key: str = "") -> str:
        return str(self.root / key)

    def read(self, key: str) -> bytes | None:
        path = self.root / key
        return path.read_bytes() if path.is_file() else None

    def write(self, key: str, data: bytes) -> None:
        with self._staged(key, data) as staged:
            staged.replace(self.root / key)

    def create(self, key: str, data: bytes) -> bool:
        with self._staged(key, data) as staged:
            try:
                os.link(staged, self.root / key)
            except FileExistsError:
                return False
        return True

    def keys(self, prefix: str) -> list[str]:
        files = (path for path in (self.root / prefix).rglob("*") if path.is_file())
        return sorted(path.relative_to(self.root).as_posix() for path in files)

    def details(self, prefix: str) -> dict[str, Stored]:
        found = {key: (self.root / key).stat() for key in self.keys(prefix)}
        return {key: Stored(each.st_size, each.st_mtime) for key, each in found.items()}

    def remove(self, key: str) -> None:
        (self.root / key).unlink(missing_ok=True)

    @contextmanager
    def journal(self, key: str) -> Iterator[Callable[[bytes], None]]:
        """Its lock shows that the writer is alive, since the kernel drops the locks of a process that dies."""
        file = None

        def add(data: bytes) -> None:
            with suppress(OSError):  # a full disk
                if file:
                    file.write(data)

        with ExitStack() as stack:
            with suppress(OSError):
                (self.root / key).parent.mkdir(parents=True, exist_ok=True)
                file = stack.enter_context((self.root / key).open("xb", buffering=0))
                fcntl.flock(file, fcntl.LOCK_EX)
            yield add

    def is_open(self, key: str, stored: Stored) -> bool:
        with (self.root / key).open("rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False

    def delete(self, prefix: str) -> None:
        if (self.root / prefix).exists():
            shutil.rmtree(self.root / prefix)

    def scratch(self) -> AbstractContextManager[Path]:
        """On the store's own file system, so that `put` is a rename."""
        return scratch_in(self.root)

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        self.root.mkdir(parents=True, exist_ok=True)
        with (self.root / ".lock").open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise CaspoError(f"Another run is using {self.root}. Wait for it, or choose another --out.") from None
            yield

    def put(self, folder: Path, prefix: str) -> None:
        # safetensors saves with mode 0600, which a server running as another user cannot read.
        mode = self.root.stat().st_mode & 0o666
        for path in [path for path in folder.rglob("*") if path.is_file()]:
            target = self.root / prefix / path.relative_to(folder)
            target.parent.mkdir(parents=True, exist_ok=True)
            path.chmod(mode)
            path.replace(target)

    def fetch(self, prefix: str, hashes: dict[str, str]) -> Path:
        return self.root / prefix

    @contextmanager
    def _staged(self, key: str, data: bytes) -> Iterator[Path]:
        (self.root / key).parent.mkdir(parents=True, exist_ok=True)
        with self.scratch() as folder:
            (folder / "file").write_bytes(data)
            yield folder / "file"


def link_or_copy(file: Path, copy: Path) -> None:
    try:
        os.link(file, copy)  # which takes no room
    except OSError:  # it is another file system
        shutil.copy2(file, copy)
