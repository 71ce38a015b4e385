"""Rows from CSV and TSV, as programs and spreadsheets save them. Every cell is text."""

import csv
import logging
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from caspo.data import names
from caspo.data.row import MAX_ROW_CHARACTERS, Row, too_long
from caspo.errors import CaspoError

log = logging.getLogger(__name__)

Record = tuple[int, list[str]]  # the line on which it starts, and its cells

_LINE = re.compile(r"[^\n]+\n?|\n")
_DELIMITER_HINT = re.compile(r'"?sep=(.)"?[,;\t]*(?=\n)', re.IGNORECASE)  # Excel's first line
_DECIMAL_COMMA = re.compile(r"\s*-?\d[\d.]*,\d+\s*")
_SAMPLE = 30  # records in which the header is sought


def table_rows(text: str, name: str, usual_delimiter: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    if hint := _DELIMITER_HINT.match(text):
        text, delimiter = text[hint.end() :], hint[1]
    else:
        delimiter = max([usual_delimiter, *",;\t|"], key=lambda mark: _fit(_sample(text, name, mark)))
    header_line = _header(_sample(text, name, delimiter))[0]
    columns: list[str] = []
    header: list[str] = []
    answers: list[str] = []
    for line, cells in _records(text, name, delimiter):
        where = f"{name}, line {line}"
        if line < header_line:
            log.warning("%s: read as a title above the header: %.60r", where, " ".join(cells).strip())
        elif not columns:
            header, columns = _trimmed(cells), _column_names(cells, where)
            if delimiter == ";":  # as saved where the comma is the decimal mark
                answers = [column for column in columns if names.plain(column) in names.ANSWERS] or columns
        elif _trimmed(cells) == header:
            log.warning("%s: read as a repeat of the header", where)
        elif len(_trimmed(cells)) > len(columns):
            raise CaspoError(
                f"{where}: {len(_trimmed(cells))} cells, but the header on line {header_line} names {len(columns)}. "
                f"Put double quotes around a cell that contains {delimiter!r}, or name the extra column."
            )
        else:
            values = dict(zip(columns, cells + [""] * (len(columns) - len(cells)), strict=False))
            for column in answers:
                if _DECIMAL_COMMA.fullmatch(values[column]):
                    log.warning(
                        "%s: %r is kept as written. If that comma is decimal, use a point.", where, values[column]
                    )
            yield Row(where, values)


def _records(text: str, name: str, delimiter: str, strict: bool = True) -> Iterator[Record]:
    """Those that are not empty."""
    reader = csv.reader(_lines(text), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            if sum(map(len, cells)) > MAX_ROW_CHARACTERS:
                raise too_long(f"{name}, line {line}")
            if any(map(str.strip, cells)):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if "limit" in str(error):
            raise too_long(f"{name}, line {line}") from None
        raise CaspoError(
            f"{name}, line {line}: a cell starts with a double quote but does not end with one. "
            'Put quotes around the whole cell, and write each quote inside it twice ("").'
        ) from None


def _lines(text: str) -> Iterator[str]:
    for match in _LINE.finditer(text):
        if match.end() - match.start() > MAX_ROW_CHARACTERS:  # before memory is spent on its cells
            raise csv.Error("line over the limit")
        yield match[0]


def _sample(text: str, name: str, delimiter: str) -> list[Record]:
    records: list[Record] = []
    with suppress(CaspoError):  # a wrong delimiter may fail here; the right one fails again when the file is read
        records.extend(islice(_records(text, name, delimiter, strict=False), _SAMPLE))
    return records


def _fit(sample: list[Record]) -> tuple[int, int]:
    """How well a delimiter suits a file: by the usual names it finds, then by the rows as wide as the header."""
    line, header = _header(sample)
    if len(header) < 2:
        return 0, 0
    return _known(header), sum(len(cells) == len(header) for start, cells in sample if start >= line)


def _header(sample: list[Record]) -> Record:
    """The first record with most usual names; failing that, the first that is filled like the rows are."""
    if not sample:
        return 0, []
    named = max(sample, key=lambda record: _known(record[1]))
    if _known(named[1]) > 1:
        return named
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in sample]
    usual = max(Counter(filled).items(), key=lambda count: count[::-1])[0]
    # A first column of row numbers often has no name.
    return next(
        (line, cells)
        for (line, cells), count in zip(sample, filled, strict=True)
        if count + (count > 1 and not cells[0].strip()) >= usual
    )


def _known(cells: list[str]) -> int:
    return len(names.ALL.intersection(names.plain(cell) for cell in cells if len(cell) < 40))


def _trimmed(cells: list[str]) -> list[str]:
    width = len(cells)
    while not cells[width - 1].strip():
        width -= 1
    return cells[:width]


def _column_names(cells: list[str], where: str) -> list[str]:
    columns = [cell.strip() or f"column {number}" for number, cell in enumerate(_trimmed(cells), 1)]
    column, count = Counter(columns).most_common(1)[0]
    if count > 1:
        raise CaspoError(f"{where}: the header has {count} columns named {column!r:.60}. Rename or remove one.")
    return columns
