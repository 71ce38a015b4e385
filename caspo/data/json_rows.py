"""Rows from JSON and JSON Lines. One reader serves both, since files of each kind go by the other's name."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from caspo.data import names
from caspo.data.row import MAX_ROW_CHARACTERS, Number, Row, checked_row, too_deep, too_long
from caspo.errors import CaspoError

# Files joined end to end leave byte-order marks between rows.
_GAP = re.compile(r"[\s\ufeff]*")
_LONGEST_MARK = 16  # a word or an escape that a window cuts is an error this close to its end


class _RepeatedKey(Exception):
    pass


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = dict(pairs)
    if len(values) < len(pairs):
        raise _RepeatedKey(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return values


_DECODER = json.JSONDecoder(parse_float=Number, object_pairs_hook=_object)


class _Cursor:
    """A place in the text that knows its line."""

    def __init__(self, text: str, name: str) -> None:
        self.text, self.name = text, name
        self.offset, self.line = 0, 1
        self._move(0)

    @property
    def where(self) -> str:
        return f"{self.name}, line {self.line}"

    @property
    def done(self) -> bool:
        return self.offset == len(self.text)

    def take(self, mark: str) -> bool:
        found = self.text.startswith(mark, self.offset)
        if found:
            self._move(self.offset + 1)
        return found

    def _decode_row(self) -> tuple[Any, int]:
        """From a window on the text, so that a row that is too long is never parsed whole."""
        for size in (8192, MAX_ROW_CHARACTERS):
            window = self.text[self.offset : self.offset + size]
            try:
                value, length = _DECODER.raw_decode(window)
                return value, self.offset + length
            except json.JSONDecodeError as error:
                at_the_edge = error.pos > size - _LONGEST_MARK or error.msg.startswith("Unterminated")
                if len(window) < size or not at_the_edge:
                    raise json.JSONDecodeError(error.msg, self.text, self.offset + error.pos) from None
        raise too_long(self.where)

    def value(self, is_row: bool) -> Any:
        try:
            value, end = self._decode_row() if is_row else _DECODER.raw_decode(self.text, self.offset)
        except json.JSONDecodeError as error:
            remedy = "Write each backslash twice, as in \\\\sqrt." if "escape" in error.msg else "Mend or remove it."
            cause = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
            raise CaspoError(f"{self.where}: not valid JSON ({cause}). {remedy}") from None
        except _RepeatedKey as key:
            raise CaspoError(f"{self.where}: the key {str(key)!r} appears twice in one object. Keep one.") from None
        except RecursionError:
            raise too_deep(self.where) from None
        except ValueError:
            raise CaspoError(f"{self.where}: a number has too many digits. Put it in quotes.") from None
        self._move(end)
        return value

    def _move(self, offset: int) -> None:
        gap = _GAP.match(self.text, offset)
        assert gap
        self.line += self.text.count("\n", self.offset, gap.end())
        self.offset = gap.end()


def json_rows(text: str, name: str, lines: bool) -> Iterator[Row]:
    """With `lines`, a lone object is a row; without, it may be a wrapper around the rows."""
    cursor = _Cursor(text, name)
    may_wrap = not lines
    while not cursor.done:
        if cursor.take("["):
            yield from _items(cursor)
        else:
            where, value = cursor.where, cursor.value(is_row=not may_wrap)
            if may_wrap and cursor.done and isinstance(value, dict):
                yield from _unwrapped(value, name, where)
            else:
                yield checked_row(where, value)
            cursor.take(",")
        may_wrap = False


def _items(cursor: _Cursor) -> Iterator[Row]:
    number = 0
    while not cursor.take("]"):
        number += 1
        yield checked_row(f"{cursor.where}, row {number}", cursor.value(is_row=True))
        if not cursor.take(",") and not cursor.text.startswith("]", cursor.offset):
            raise CaspoError(f"{cursor.where}: not valid JSON. Row {number} needs a comma or a closing ] after it.")


def _unwrapped(document: dict[str, Any], name: str, where: str) -> Iterator[Row]:
    """The rows of {"data": [ROW, …]} or of {ID: ROW, …}. Any other object is itself a row."""
    lists = [key for key, value in document.items() if isinstance(value, list) and value and isinstance(value[0], dict)]
    if any(names.plain(key) in names.MAIN and key not in lists for key in document):
        yield checked_row(where, document)
    elif len(lists) > 1:
        raise CaspoError(f"{name} has several lists of rows ({', '.join(lists)}). Save the one you want by itself.")
    elif lists:
        for number, values in enumerate(document[lists[0]], 1):
            yield checked_row(f"{name}, row {number} of {lists[0]!r}", values)
    elif document and all(_is_row(values) for values in document.values()):
        for key, values in document.items():
            has_id = any(names.plain(column) == "id" for column in values)
            yield checked_row(f"{name}, row {key!r}", values if has_id else {"id": key, **values})
    else:
        yield checked_row(where, document)


def _is_row(values: Any) -> bool:
    return isinstance(values, dict) and any(names.plain(key) in names.MAIN for key in values)
