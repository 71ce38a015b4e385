"""Rows from a user's file, local or on S3."""

import io
import json
import logging
import os
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from caspo.core.errors import CaspoError
from caspo.data.json_rows import json_rows
from caspo.data.row import MAX_FILE_BYTES, MAX_ROWS, Row, as_json, as_text, too_large
from caspo.data.table_rows import table_rows
from caspo.store.backend import open_backend

__all__ = ["SUFFIXES", "Row", "as_json", "as_text", "collect", "local_path", "read_rows"]

log = logging.getLogger(__name__)

SUFFIXES = (".jsonl", ".json", ".parquet", ".csv", ".tsv", ".ndjson")
_FORMATS = "Save it as JSON Lines, JSON, CSV, TSV or Parquet."


def read_rows(location: str) -> list[Row]:
    """Every row that is not empty, in order."""
    return collect(_parse(location), location)


def collect(rows: Iterable[Row], name: str) -> list[Row]:
    kept = []
    for number, row in enumerate(rows, 1):
        if number > MAX_ROWS:
            raise too_large(name)
        if any(value not in (None, "") for value in row.values.values()):
            kept.append(row)
        else:
            log.warning("%s: passed over, as all its values are empty", row.where)
    if not kept:
        raise CaspoError(f"{name} has no rows. Give a file with at least one; a table needs a header above it.")
    return kept


def local_path(location: str) -> Path:
    return Path(os.path.expanduser(location))  # noqa: PTH111 (Path.expanduser raises on an unknown user)


def _parse(location: str) -> Iterator[Row]:
    data = _read_bytes(location)
    suffix = PurePosixPath(location).suffix.lower()
    if suffix == ".parquet" or data.startswith(b"PAR1"):
        from caspo.data.arrow_rows import parquet_rows

        return parquet_rows(data, location)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise CaspoError(f"{location} is a workbook or a compressed file. {_FORMATS}")
    text = _decode(data, location)
    if text.startswith("version https://git-lfs"):
        raise CaspoError(f"{location} is a Git LFS pointer, not the data. Run `git lfs pull` where it came from.")
    if suffix in (".json", ".jsonl", ".ndjson") or (suffix not in SUFFIXES and text.lstrip().startswith(("{", "["))):
        return json_rows(text, location, lines=suffix in (".jsonl", ".ndjson"))
    return table_rows(text, location, "\t" if suffix == ".tsv" else ",")


def _decode(data: bytes, location: str) -> str:
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise CaspoError(
            f"{location}, line {line}: the text is not UTF-8. Save the file as UTF-8 (in Excel, as 'CSV UTF-8')."
        ) from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _read_bytes(location: str) -> bytes:
    if location.startswith("s3://"):
        prefix, _, key = location.rpartition("/")
        data = open_backend(prefix).read(key) if key and prefix != "s3:/" else None
        if data is None:
            raise CaspoError(f"{location}: no such object. Give the URI of a file, as s3://bucket/path/file.jsonl.")
    elif "://" in location:
        raise CaspoError(f"{location}: files are read from a path or from s3://. Download it first.")
    else:
        data = _read_local(location)
    if len(data) > MAX_FILE_BYTES:
        raise too_large(location)
    return data


def _read_local(location: str) -> bytes:
    path, data = local_path(location), io.BytesIO()
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise too_large(location)
        with path.open("rb") as file:  # a pipe has no size, so it is read only as far as the limit
            while data.tell() <= MAX_FILE_BYTES and (chunk := file.read(2**20)):
                data.write(chunk)
    except OSError as error:
        raise CaspoError(f"{location}: {error.strerror}. Give the path of a file that can be read.") from None
    return data.getvalue()
