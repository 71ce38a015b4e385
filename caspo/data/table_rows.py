"""Rows from CSV and TSV, as programs and spreadsheets save them. Every cell is text."""

import csv
import logging
from collections import Counter
from collections.abc import Iterator

from caspo.core.errors import CaspoError
from caspo.data import names
from caspo.data.row import MAX_ROW_CHARACTERS, Row, too_long

log = logging.getLogger(__name__)

HEADER_WITHIN = 30  # lines


def table_rows(text: str, name: str, usual_delimiter: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_ROW_CHARACTERS))
    lines = text.split("\n")
    for line, content in enumerate(lines, 1):
        if len(content) > MAX_ROW_CHARACTERS:  # before memory is spent on its cells
            raise too_long(f"{name}, line {line}")
    header_line, delimiter = _find_header(lines, usual_delimiter)
    header: list[str] = []
    columns: list[str] = []
    for line, cells in _records(lines, name, delimiter):
        where = f"{name}, line {line}"
        if line < header_line:
            log.warning("%s: passed over, as it is above the header: %.60r", where, " ".join(cells))
        elif not header:
            header, columns = cells, _column_names(cells, where)
        elif cells == header:
            log.warning("%s: read as a repeat of the header", where)
        elif len(cells) > len(columns):
            raise CaspoError(
                f"{where}: {len(cells)} cells, but the header on line {header_line} names {len(columns)}. "
                f"Put double quotes around a cell that contains {delimiter!r}, or start the file with a full header."
            )
        else:
            yield Row(where, dict.fromkeys(columns, "") | dict(zip(columns, cells, strict=False)), delimiter)


def _find_header(lines: list[str], usual_delimiter: str) -> tuple[int, str]:
    """The first line with two usual names, or else the first with two cells; and the delimiter that gives it most."""

    def rank(candidate: tuple[int, str]) -> tuple[bool, bool, int, int, int]:
        line, delimiter = candidate
        cells = [cell for cell in next(csv.reader([lines[line - 1]], delimiter=delimiter)) if cell.strip()]
        known = len(names.ALL.intersection(names.plain(cell.strip(' "')) for cell in cells))
        return known > 1, len(cells) > 1, -line, known, len(cells)

    numbers = range(1, min(len(lines), HEADER_WITHIN) + 1)
    return max(((line, delimiter) for line in numbers for delimiter in usual_delimiter + ",;\t|"), key=rank)


def _records(lines: list[str], name: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The line on which each record starts, and its cells up to the last that is filled."""
    reader = csv.reader((each + "\n" for each in lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if sum(map(len, cells)) > MAX_ROW_CHARACTERS:
                raise too_long(f"{name}, line {line}")
            while cells and not cells[-1].strip():
                cells.pop()
            if cells:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise CaspoError(
            f"{name}, line {line}: a cell starts with a double quote but does not end with one. "
            'Put quotes around the whole cell, and write each quote inside it twice ("").'
        ) from None


def _column_names(cells: list[str], where: str) -> list[str]:
    columns = [cell.strip() or f"column {number}" for number, cell in enumerate(cells, 1)]
    column, count = Counter(columns).most_common(1)[0]
    if count > 1:
        raise CaspoError(f"{where}: the header has {count} columns named {column!r:.60}. Rename or remove one.")
    return columns
