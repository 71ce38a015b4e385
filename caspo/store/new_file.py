"""A file that a command is asked to write, and that must not replace anything."""

from pathlib import Path

from caspo.core.errors import CaspoError
from caspo.store.backend import open_backend


class NewFile:
    """Made before the work, so that a name that is taken or a place that cannot be written costs none."""

    def __init__(self, location: str) -> None:
        folder, slash, self._name = location.rpartition("/")
        if not self._name or folder == "s3:/" or Path(location).is_dir():
            raise CaspoError(f"{location} is not a file's name. Give one.")
        self._location, self._backend = location, open_backend(folder or slash or ".")
        if self._backend.read(self._name) is not None:
            raise self._taken()
        with self._backend.scratch():
            pass

    def _taken(self) -> CaspoError:
        return CaspoError(f"{self._location} exists. Choose another name, or move it.")

    def write(self, data: bytes) -> None:
        if not self._backend.create(self._name, data):
            raise self._taken()
