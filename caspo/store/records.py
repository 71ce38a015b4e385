"""Records as Parquet, a batch at a time, so that a file of any size needs little memory."""

from collections.abc import Iterable, Iterator
from dataclasses import is_dataclass
from itertools import chain, islice
from pathlib import Path
from types import NoneType
from typing import Any, Literal, get_args, get_origin, get_type_hints

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter

ROWS_AT_ONCE = 512
_PLAIN = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}


def _arrow_type(kind: Any) -> pa.DataType:
    """From the annotation, since a column that is empty in the first rows would otherwise get no type."""
    if is_dataclass(kind):
        return pa.struct({name: _arrow_type(field) for name, field in get_type_hints(kind).items()})
    if get_origin(kind) is Literal:
        return pa.string()
    if inner := [each for each in get_args(kind) if each is not NoneType]:
        return pa.list_(_arrow_type(inner[0])) if get_origin(kind) is list else _arrow_type(inner[0])
    return _PLAIN[kind]


def write_rows(path: Path, schema: pa.Schema, rows: Iterator[dict[str, Any]]) -> int:
    """Returns how many there were."""
    count = 0
    with pq.ParquetWriter(path, schema, compression="zstd") as writer:
        while batch := list(islice(rows, ROWS_AT_ONCE)):
            writer.write_table(pa.Table.from_pylist(batch, schema))
            count += len(batch)
    return count


def write_records(path: Path, records: Iterable[Any]) -> int:
    rest = iter(records)
    if (first := next(rest, None)) is None:
        return write_rows(path, pa.schema([]), rest)
    rows = map(TypeAdapter(type(first)).dump_python, chain([first], rest))
    return write_rows(path, pa.schema(_arrow_type(type(first))), rows)


def read_rows(path: Path, columns: list[str] | None = None) -> Iterator[dict[str, Any]]:
    """Only the named columns are decoded, which is many times faster than reading whole records."""
    with pq.ParquetFile(path) as file:
        for group in range(file.num_row_groups if file.metadata.num_rows else 0):
            yield from file.read_row_group(group, columns, use_threads=False).to_pylist()


def table_of(kind: type, records: Iterable[Any]) -> pa.Table:
    """In memory. It has the columns of `kind` even if there are no records."""
    return pa.Table.from_pylist(list(map(TypeAdapter(kind).dump_python, records)), pa.schema(_arrow_type(kind)))
