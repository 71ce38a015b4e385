"""What the artifact store needs of a place to keep files."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple, Protocol

from caspo.core.errors import CaspoError


class Stored(NamedTuple):
    size: int  # in bytes
    modified: float  # in seconds since the epoch


class Backend(Protocol):
    """Keys and prefixes are relative, with forward slashes."""

    def uri(self, key: str = "") -> str: ...

    def read(self, key: str) -> bytes | None:
        """None if there is no such key."""
        ...

    def write(self, key: str, data: bytes) -> None:
        """Replaces the key in one step."""
        ...

    def create(self, key: str, data: bytes) -> bool:
        """Writes the key in one step unless it exists, and says whether it did."""
        ...

    def keys(self, prefix: str) -> list[str]:
        """Every key in the folder `prefix`, at any depth, sorted."""
        ...

    def details(self, prefix: str) -> dict[str, Stored]:
        """Of every key in the folder `prefix`."""
        ...

    def remove(self, key: str) -> None:
        """Removes one key, if it is there."""
        ...

    def journal(self, key: str) -> AbstractContextManager[Callable[[bytes], None]]:
        """A function that adds to a new key, which can be read meanwhile. It neither raises nor waits for a network."""
        ...

    def is_open(self, key: str, stored: Stored) -> bool:
        """Whether a journal's writer seems to be alive."""
        ...

    def delete(self, prefix: str) -> None:
        """Removes the folder `prefix`, if there is one."""
        ...

    def scratch(self) -> AbstractContextManager[Path]:
        """An empty local folder to fill and then `put`. It is removed on exit."""
        ...

    def exclusively(self) -> AbstractContextManager[None]:
        """Keeps a second run out, where the store has a way to."""
        ...

    def put(self, folder: Path, prefix: str) -> None:
        """Stores the folder's files under `prefix`. It may move them."""
        ...

    def fetch(self, prefix: str, hashes: dict[str, str]) -> Path:
        """A local folder with the named files of `prefix`. The caller verifies their SHA-256 `hashes`."""
        ...


def open_backend(location: str) -> Backend:
    if location.startswith("s3://"):
        from caspo.store.s3 import S3Backend

        return S3Backend(location)
    from caspo.store.folder import FolderBackend

    return FolderBackend(location)


def is_gone(location: str, prefix: str) -> bool:
    """Whether the folder `prefix` is known to be empty there. Of a place that is out of reach, nothing is known."""
    try:
        return not open_backend(location).keys(prefix)
    except (CaspoError, OSError):
        return False
