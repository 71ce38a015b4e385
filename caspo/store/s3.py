"""A store under an s3:// prefix, on any S3-compatible endpoint."""

import os
import shutil
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any

from botocore.exceptions import ClientError
from s3transfer.manager import TransferConfig, TransferManager

from caspo.core.errors import CaspoError
from caspo.store.backend import Stored
from caspo.store.cache import Cache, cache_root
from caspo.store.manifest import digest_of, file_hash
from caspo.store.s3_client import CONNECTIONS, code_of, connection, number_from_environment, status_of
from caspo.store.scratch import scratch_in

CACHE_GB = 50
HEARTBEAT_SECONDS, LAST_WRITE_SECONDS = 60, 10  # of a journal: between its writes, and the wait for its last
PART_BYTES = 16 * 2**20
# Parts are streamed from and to their files, so memory does not grow with a file's size.
_TRANSFER = TransferConfig(
    multipart_threshold=PART_BYTES,
    multipart_chunksize=PART_BYTES,
    max_request_concurrency=CONNECTIONS,
    io_chunksize=2**20,
    max_io_queue_size=32,
    num_download_attempts=2,
)


def local_cache() -> Cache:
    return Cache(cache_root() / "s3", number_from_environment("CASPO_CACHE_GB", CACHE_GB) * 1e9)


def _has_hash(path: Path, expected: str) -> bool:
    return path.is_file() and file_hash(path) == expected


def _link(names: Iterable[str], source: Path, folder: Path) -> None:
    """By relative paths, since machines may mount one cache at different places."""
    for name in names:
        if not (link := folder / name).is_symlink():
            link.parent.mkdir(parents=True, exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(os.path.relpath(source / name, link.parent))


class S3Backend:
    def __init__(self, location: str) -> None:
        self._bucket, _, root = location.removeprefix("s3://").partition("/")
        self._root = root.strip("/")
        if "@" in self._bucket or ":" in self._bucket:
            raise CaspoError("An s3:// URI takes no key or port. Set those in the AWS_ variables.")
        if not self._bucket:
            raise CaspoError(f"{location} names no bucket. Give s3://BUCKET/PREFIX.")
        self._s3 = connection()

    def uri(self, key: str = "") -> str:
        return f"s3://{self._bucket}/{self._key(key)}".rstrip("/")

    def read(self, key: str) -> bytes | None:
        def attempt() -> bytes | None:
            found = self._get(key)
            return bytes(found["Body"].read()) if found else None

        return self._s3.patiently(self.uri(key), attempt)

    def write(self, key: str, data: bytes) -> None:
        self._s3.patiently(self.uri(key), partial(self._s3.client.put_object, **self._at(key), Body=data))

    def create(self, key: str, data: bytes) -> bool:
        # A put whose reply was lost is sent again and refused. The mark shows that the object is ours all the same.
        mark = uuid.uuid4().hex

        def writer() -> str | None:
            if not (found := self._get(key)):
                return None
            found["Body"].close()
            return str({name.lower(): value for name, value in found["Metadata"].items()}.get("attempt", ""))

        def attempt() -> bool:
            # Looking first also protects finished work on an endpoint that ignores the condition.
            if (earlier := writer()) is not None:
                return earlier == mark
            try:
                self._s3.client.put_object(**self._at(key), Body=data, IfNoneMatch="*", Metadata={"attempt": mark})
            except ClientError as error:
                if status_of(error) != 412:
                    raise
                return writer() == mark
            return True

        return self._s3.patiently(self.uri(key), attempt)

    def keys(self, prefix: str) -> list[str]:
        return sorted(f"{prefix}/{name}" if prefix else name for name in self._listing(prefix))

    def delete(self, prefix: str) -> None:
        # Manifests go first, so that an interrupted deletion leaves nothing that looks finished.
        for key in sorted(self.keys(prefix), key=lambda key: not key.endswith("/manifest.json")):
            self.remove(key)

    def details(self, prefix: str) -> dict[str, Stored]:
        return {
            f"{prefix}/{name}".lstrip("/"): Stored(each["Size"], each["LastModified"].timestamp())
            for name, each in self._listing(prefix).items()
        }

    def remove(self, key: str) -> None:
        self._s3.patiently(self.uri(key), partial(self._s3.client.delete_object, **self._at(key)))

    @contextmanager
    def journal(self, key: str) -> Iterator[Callable[[bytes], None]]:
        """An object cannot grow, so it is written anew at intervals, which also shows that the writer is alive."""
        parts, closed = list[bytes](), threading.Event()

        def write() -> None:
            with suppress(Exception):  # the run itself will meet an outage, and report it
                self._s3.client.put_object(**self._at(key), Body=b"".join(parts))

        def keep_writing() -> None:
            write()
            while not closed.wait(HEARTBEAT_SECONDS):
                write()
            write()

        writer = threading.Thread(target=keep_writing, daemon=True)
        writer.start()
        try:
            yield parts.append
        finally:
            closed.set()
            writer.join(LAST_WRITE_SECONDS)

    def is_open(self, key: str, stored: Stored) -> bool:
        return time.time() - stored.modified < 3 * HEARTBEAT_SECONDS

    def scratch(self) -> AbstractContextManager[Path]:
        return scratch_in(Path(tempfile.gettempdir()))

    def exclusively(self) -> AbstractContextManager[None]:
        """S3 has no lock that ends with its holder. Two runs share the work, and each stage's first result stands."""
        return nullcontext()

    def versions(self) -> dict[str, str]:
        """A mark for each object, which changes when it does."""
        return {name: each["ETag"] for name, each in self._listing("").items()}

    def put(self, folder: Path, prefix: str) -> None:
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            key = f"{prefix}/{path.relative_to(folder).as_posix()}".lstrip("/")
            self._s3.patiently(self.uri(key), partial(self._upload, path, key))

    def fetch(self, prefix: str, hashes: dict[str, str]) -> Path:
        """A file with the hash "" has no manifest, and is known by its ETag. A missing object is left out."""
        for name in hashes:
            if {"", ".", ".."} & set(name.split("/")):
                raise CaspoError(f"{self.uri(prefix)} has a key, {name!r}, that cannot be a file's name. Remove it.")
        try:
            return self._fill(prefix, hashes)
        except OSError as error:
            raise CaspoError(
                f"{self.uri(prefix)} could not be saved ({error}). Set CASPO_CACHE to a writable folder with room."
            ) from error

    def _fill(self, prefix: str, hashes: dict[str, str]) -> Path:
        unhashed = [name for name, expected in hashes.items() if not expected]
        listing = self._listing(prefix) if unhashed else {}
        # A folder that has changed gets a new entry, so old and new weights never lie side by side.
        versions = {name: [listing[name]["ETag"], listing[name]["Size"]] for name in unhashed if name in listing}
        # The manifest's files cannot change, so one copy serves whatever comes to lie beside them.
        fixed = {name: expected for name, expected in hashes.items() if expected and versions}
        shared = self._fill(prefix, fixed) if fixed else None
        hashes = {name: expected for name, expected in hashes.items() if name not in fixed}
        cache = local_cache()
        with cache.filling([self._s3.endpoint, self.uri(prefix), versions]) as entry:
            folder, partials = entry / "files", entry / "partial"
            if shared:
                _link(fixed, shared, folder)
            notes = {name: entry / f"{digest_of(name)}.sha256" for name in unhashed}
            expected = hashes | {name: note.read_text() for name, note in notes.items() if note.exists()}
            with ThreadPoolExecutor() as pool:
                sound = list(pool.map(_has_hash, [folder / name for name in expected], expected.values()))
            if wanted := [name for name, is_sound in zip(expected, sound, strict=True) if not is_sound]:
                listing = listing or self._listing(prefix)
                shutil.rmtree(partials, ignore_errors=True)  # left by a process that was killed
                partials.mkdir(exist_ok=True)
                for name in wanted:
                    (folder / name).unlink(missing_ok=True)
                wanted = [name for name in wanted if name in listing]
                cache.make_room(sum(listing[name]["Size"] for name in wanted))
            for name in wanted:
                key, path = f"{prefix}/{name}".lstrip("/"), partials / "file"
                self._s3.patiently(self.uri(key), partial(self._download, key, path))
                if name in notes:
                    notes[name].write_text(file_hash(path))
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                path.replace(folder / name)
        return folder

    def _key(self, key: str) -> str:
        return f"{self._root}/{key}".strip("/")

    def _at(self, key: str) -> dict[str, str]:
        return {"Bucket": self._bucket, "Key": self._key(key)}

    def _get(self, key: str) -> dict[str, Any] | None:
        """Not a HEAD, whose reply cannot tell a missing key from a missing bucket."""
        try:
            return dict(self._s3.client.get_object(**self._at(key)))
        except ClientError as error:
            if code_of(error) != "NoSuchKey":
                raise
            return None

    def _listing(self, prefix: str) -> dict[str, dict[str, Any]]:
        """Objects by their names within `prefix`, without the empty ones that consoles make to stand for folders."""
        start = f"{self._key(prefix)}/".lstrip("/")

        def attempt() -> dict[str, dict[str, Any]]:
            pages = self._s3.client.get_paginator("list_objects_v2").paginate(Bucket=self._bucket, Prefix=start)
            found = (each for page in pages for each in page.get("Contents", []))
            return {each["Key"].removeprefix(start): each for each in found if not each["Key"].endswith("/")}

        return self._s3.patiently(self.uri(prefix), attempt)

    def _upload(self, path: Path, key: str) -> None:
        with TransferManager(self._s3.client, _TRANSFER) as manager:
            manager.upload(str(path), self._bucket, self._key(key)).result()

    def _download(self, key: str, path: Path) -> None:
        with TransferManager(self._s3.client, _TRANSFER) as manager:
            manager.download(self._bucket, self._key(key), str(path)).result()
