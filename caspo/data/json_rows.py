"""Rows from JSON and JSON Lines. One reader serves both, since files of each kind go by the other's name."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from caspo.core.errors import CaspoError
from caspo.data import names
from caspo.data.row import MAX_ROW_CHARACTERS, Number, Row, checked_row, too_deep, too_long

# Files joined end to end leave byte-order marks between rows.
_NEXT_VALUE = re.compile(r"[^\s,\ufeff]")
# Every row opens with a brace, so this finds an overlong one before memory is spent on parsing it.
_OVERLONG = re.compile(rf"\{{[^{{]{{{MAX_ROW_CHARACTERS}}}")


def json_rows(text: str, name: str, lines: bool) -> Iterator[Row]:
    """With `lines`, an object is a row; without, it may be a wrapper around the rows."""
    for where, value in _values(text, name):
        if isinstance(value, list):
            yield from (checked_row(f"{name}, row {number}", row) for number, row in enumerate(value, 1))
        elif isinstance(value, dict) and not lines:
            yield from _unwrapped(value, name, where)
        else:
            yield checked_row(where, value)


def _values(text: str, name: str) -> Iterator[tuple[str, Any]]:
    """Each JSON value in the text, with the place where it starts."""
    if overlong := _OVERLONG.search(text):
        line = text.count("\n", 0, overlong.start()) + 1
        raise too_long(f"{name}, line {line}")
    decoder = json.JSONDecoder(parse_float=Number, object_pairs_hook=_object)
    line, start, end = 1, 0, 0
    while found := _NEXT_VALUE.search(text, end):
        line += text.count("\n", start, found.start())
        where, start = f"{name}, line {line}", found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            remedy = "Write each backslash twice, as in \\\\sqrt." if "escape" in error.msg else "Mend or remove it."
            if text.startswith(("]", "}"), error.pos) and text[: error.pos].rstrip().endswith(","):
                remedy = "Remove the comma after the last item."
            cause = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
            raise CaspoError(f"{where}: not valid JSON ({cause}). {remedy}") from None
        except CaspoError as error:
            raise CaspoError(f"{where}: {error}") from None
        except RecursionError:
            raise too_deep(where) from None
        except ValueError:
            raise CaspoError(f"{where}: a number has too many digits. Put it in quotes.") from None
        yield where, value


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = dict(pairs)
    if len(values) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise CaspoError(f"the key {key!r} appears twice in the object {values!r:.80}. Keep one.")
    return values


def _unwrapped(document: dict[str, Any], name: str, where: str) -> Iterator[Row]:
    """The rows of {"data": [ROW, …]} or of {ID: ROW, …}. Any other object is itself a row."""
    lists = [key for key, value in document.items() if _is_list_of_rows(value)]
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


def _is_list_of_rows(value: Any) -> bool:
    if not isinstance(value, list) or not value or not isinstance(value[0], dict):
        return False
    return _is_row(value[0]) or not names.is_turn(value[0])


def _is_row(values: Any) -> bool:
    return isinstance(values, dict) and any(names.plain(key) in names.MAIN for key in values)
