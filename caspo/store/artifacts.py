"""No manifest means not done, and a matching one means skip. That one rule gives resume, retry and caching."""

import re
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from caspo.core.dotted import flatten
from caspo.core.errors import CaspoError
from caspo.store.backend import Backend, open_backend
from caspo.store.manifest import Manifest, UnreadableManifestError, digest_of, file_hash

_CHECKPOINT_FOLDER = re.compile(r"[0-9a-f]{12}-zero\d-ranks\d+")  # as training/checkpoints.py names them

CLEANED = ".caspo-cleaned"  # among the files of a model whose weights `caspo clean` has deleted


class OtherSettingsError(CaspoError):
    """A finished result lies where this one would go."""


class StaleArtifactError(CaspoError):
    """An artifact was made from another that has since been redone, so the two do not belong together."""


@dataclass(frozen=True)
class Artifact:
    backend: Backend
    path: str
    manifest: Manifest

    @property
    def prefix(self) -> str:
        return f"{self.path}/{self.manifest.folder}"

    @property
    def uri(self) -> str:
        return self.backend.uri(self.prefix)

    @property
    def stats(self) -> dict[str, Any]:
        return self.manifest.stats

    def fetch(self, names: Iterable[str] | None = None, beside: Iterable[str] = ()) -> Path:
        """A local folder with the named files, or all of them, checked against their hashes.

        Files `beside` them, which the manifest does not list, come too if they exist.
        """
        hashes = {name: self.manifest.files[name] for name in (self.manifest.files if names is None else names)}
        folder = self.backend.fetch(self.prefix, hashes | dict.fromkeys(beside, ""))
        for name, expected in hashes.items():
            if not (folder / name).is_file() or file_hash(folder / name) != expected:
                raise self._damaged(name)
        return folder

    def check_present(self) -> None:
        """That no file is gone. Unlike `fetch`, this reads none of them."""
        stored = set(self.backend.keys(self.prefix))
        for name in self.manifest.files:
            if f"{self.prefix}/{name}" not in stored:
                raise self._damaged(name)

    @property
    def was_cleaned(self) -> bool:
        return self.backend.read(f"{self.prefix}/{CLEANED}") is not None

    def _damaged(self, name: str) -> CaspoError:
        if self.was_cleaned and name.endswith(".safetensors"):
            return CaspoError(
                f"`caspo clean` deleted the weights of {self.uri}. The best round's are kept: name the run as the "
                "model, in a new run if you want more rounds."
            )
        return CaspoError(
            f"{self.uri}/{name} is missing or was altered. Restore it, or delete "
            f"{self.backend.uri(self.path)} and run again to redo that stage."
        )

    def rows(self, name: str, columns: list[str] | None = None) -> Iterator[dict[str, Any]]:
        from caspo.store.records import read_rows

        return read_rows(self.fetch([f"{name}.parquet"]) / f"{name}.parquet", columns)

    def read[Record](self, name: str, kind: type[Record]) -> Iterator[Record]:
        return map(TypeAdapter(kind).validate_python, self.rows(name))


@dataclass
class Draft:
    """An artifact while it is being written."""

    folder: Path
    stats: dict[str, Any] = field(default_factory=dict)

    def write(self, name: str, records: Iterable[Any]) -> None:
        from caspo.store.records import write_records

        write_records(self.folder / f"{name}.parquet", records)


def hashes_in(folder: Path) -> dict[str, str]:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): file_hash(path) for path in paths}


@contextmanager
def _explaining_a_full_disk(folder: Path) -> Iterator[None]:
    """Each library that writes a file has its own error for this, and torch's does not name the cause."""
    try:
        yield
    except Exception as error:
        if "No space left" not in str(error) and shutil.disk_usage(folder).free:
            raise
        raise CaspoError(
            f"No space left on the disk of {folder.parent}. Free some and run again: finished work is kept."
        ) from error


class Store:
    def __init__(self, location: str, neighbours: Sequence["Store"] = ()) -> None:
        """A result that one of the `neighbours` has, from the same settings and inputs, is copied and not made."""
        self.backend, self.neighbours = open_backend(location), neighbours
        self.before_new_work: Callable[[], None] | None = None
        # The digests of the artifacts whose ancestry has been checked, so that each is checked once. None: it was gone.
        self._checked: dict[str, str | None] = {}

    def peek(self, path: str) -> Artifact | None:
        """The artifact by itself, whether or not it belongs with the others. Whatever joins two must use `find`."""
        key = f"{path}/manifest.json"
        data = self.backend.read(key)
        found = None if data is None else Artifact(self.backend, path, Manifest.parse(data, self.backend.uri(key)))
        if path in self._checked and self._checked[path] != (found.manifest.digest if found else None):
            self._checked.clear()
        return found

    def find(self, path: str) -> Artifact | None:
        """Refuses an artifact if anything that it descends from has been redone since, with another result."""
        found = self.peek(path)
        if found and path not in self._checked:
            for source, digest in found.manifest.inputs.items():
                if self._digest_now(source) not in (digest, None):
                    raise StaleArtifactError(
                        f"{self.backend.uri(path)} was made from an earlier {source}, which has been redone since. "
                        "Delete that folder and run again to redo it too."
                    )
            self._checked[path] = found.manifest.digest
        return found

    def _digest_now(self, path: str) -> str | None:
        if path not in self._checked and not self.find(path):
            self._checked[path] = None
        return self._checked[path]

    def require(self, path: str) -> Artifact:
        if artifact := self.find(path):
            return artifact
        raise CaspoError(f"{self.backend.uri(path)} has not been made yet. Run that stage first.")

    def artifacts(self) -> list[Artifact]:
        """Every finished artifact. The user's own files may lie among them, and be called manifest.json too."""
        found = []
        for key in self.backend.keys(""):
            if key.endswith("/manifest.json") and not key.startswith("."):
                with suppress(UnreadableManifestError):
                    found.append(self.peek(key.removesuffix("/manifest.json")))
        return [artifact for artifact in found if artifact]

    def job(self, path: str, settings: dict[str, Any], inputs: Iterable[Artifact] = ()) -> "Job":
        """`settings` and `inputs` are everything that affects the result."""
        return Job(self, path, flatten(settings), {each.path: each.manifest.digest for each in inputs})


@dataclass(frozen=True)
class Job:
    store: Store
    path: str
    settings: dict[str, Any]
    inputs: dict[str, str]

    @property
    def fingerprint(self) -> str:
        return digest_of([self.settings, self.inputs])

    @property
    def checkpoints(self) -> str:
        return f"checkpoints/{self.path}"

    def done(self) -> bool:
        """Whether it is finished. A result of other settings is neither reused nor overwritten."""
        found = self.store.peek(self.path)
        if found and found.manifest.fingerprint != self.fingerprint:
            old, uri = found.manifest.settings, self.store.backend.uri(self.path)
            changes = [
                f"{key} was {old.get(key)!r} and is now {self.settings.get(key)!r}"
                for key in sorted(old.keys() | self.settings.keys())
                if old.get(key) != self.settings.get(key)
            ]
            raise OtherSettingsError(
                f"{uri} holds a finished result, but {'; '.join(changes[:4]) or 'its inputs have changed'}. "
                "Choose another --out, or delete that folder to redo the stage."
            )
        if not found and self.store.before_new_work:
            self.store.before_new_work()
        return found is not None or self._copied_from_a_neighbour()

    def _copied_from_a_neighbour(self) -> bool:
        for neighbour in self.store.neighbours:
            found = neighbour.peek(self.path)
            if found and found.manifest.fingerprint == self.fingerprint and not found.was_cleaned:
                source = found.fetch()
                with self.drafting(found.manifest.seconds) as draft:
                    draft.stats = found.stats
                    for name in found.manifest.files:
                        (draft.folder / name).parent.mkdir(parents=True, exist_ok=True)
                        shutil.copyfile(source / name, draft.folder / name)
                return True
        return False

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A folder in which to write files for the store."""
        with self.store.backend.scratch() as folder, _explaining_a_full_disk(folder):
            yield folder

    @contextmanager
    def drafting(self, seconds_spent: float = 0) -> Iterator[Draft]:
        """Publishes the draft if the block succeeds."""
        started = time.monotonic() - seconds_spent
        with self.scratch() as folder:
            draft = Draft(folder)
            yield draft
            files = hashes_in(folder)
            name = digest_of(files)[:12]
            self.store.backend.put(folder, f"{self.path}/{name}")
        self.seal(name, files, draft.stats, time.monotonic() - started)

    def seal(self, name: str, files: dict[str, str], stats: dict[str, Any] | None = None, seconds: float = 0) -> None:
        """Makes an artifact of files that are already in its folder `name`. Of two attempts, the first stands."""
        backend = self.store.backend
        manifest = Manifest(
            fingerprint=self.fingerprint,
            settings=self.settings,
            inputs=self.inputs,
            folder=name,
            files=files,
            stats=stats or {},
            seconds=round(seconds, 2),
        )
        if not backend.create(f"{self.path}/manifest.json", manifest.model_dump_json(indent=1).encode()):
            if self.store.require(self.path).manifest.folder != name:
                backend.delete(f"{self.path}/{name}")
            self.done()
        self.store.peek(self.path)  # so that the store knows of it, if it has checked others against an earlier one

    def clear_checkpoints(self) -> None:
        """Only those that CASPO saved: `checkpoints/` is a usual name for a folder of the user's own."""
        backend = self.store.backend
        names = {key.removeprefix(f"{self.checkpoints}/").partition("/")[0] for key in backend.keys(self.checkpoints)}
        for name in filter(_CHECKPOINT_FOLDER.fullmatch, names):
            backend.delete(f"{self.checkpoints}/{name}")
