"""Rows from Parquet files and hub data sets, which both arrive as Arrow batches."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from caspo.core.errors import CaspoError
from caspo.data.row import MAX_FILE_BYTES, MAX_ROWS, Row, checked_row, too_large

BATCH_ROWS = 256


def parquet_rows(data: bytes, name: str) -> Iterator[Row]:
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        unpacked = sum(file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups))
        if unpacked > MAX_FILE_BYTES or file.metadata.num_rows > MAX_ROWS:
            raise too_large(name)
        yield from arrow_rows(file.iter_batches(BATCH_ROWS, use_threads=False), name)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise CaspoError(f"{name} cannot be read as Parquet ({error}). Write or copy it again.") from None


def arrow_rows(batches: Iterable[pa.RecordBatch | pa.Table], name: str) -> Iterator[Row]:
    number = size = 0
    for batch in batches:
        size += batch.nbytes
        if size > MAX_FILE_BYTES:
            raise too_large(name)
        if len(set(batch.schema.names)) < batch.num_columns:
            raise CaspoError(f"{name} has two columns of one name. Rename or remove one.")
        for values in _values(batch):
            number += 1
            yield checked_row(f"{name}, row {number}", values)


def _values(batch: pa.RecordBatch | pa.Table) -> list[dict]:
    rows = batch.to_pylist()
    for field in batch.schema:
        if pa.types.is_float32(field.type):  # widened to a Python float, 0.1 would read 0.10000000149011612
            for values, text in zip(rows, batch[field.name].cast(pa.string()).to_pylist(), strict=True):
                values[field.name] = None if text is None else float(text)
    return rows
