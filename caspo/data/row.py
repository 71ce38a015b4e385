"""A row of a user's file, whatever the format, and the limits on one."""

import json
import math
from dataclasses import dataclass
from typing import Any, Self

from caspo.core.errors import CaspoError

MAX_FILE_BYTES = 2**30
MAX_ROWS = 2_000_000
MAX_ROW_CHARACTERS = 4_000_000
MAX_DEPTH = 64


@dataclass(frozen=True, slots=True)
class Row:
    where: str  # such as "file.csv, line 7"
    values: dict[str, Any]
    delimiter: str = ""  # of a table; other formats have none


class Number(float):
    """A JSON number that remembers its spelling: as an answer, 1.50 is not 1.5."""

    __slots__ = ("text",)
    text: str

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number.text = str(text)
        return number


def as_text(value: Any) -> str | None:
    """A cell as its file spells it. None for an empty value, and for a list or an object."""
    if isinstance(value, str):
        return value
    if value is None or isinstance(value, list | dict | bytes) or (isinstance(value, float) and math.isnan(value)):
        return None
    if isinstance(value, bool):
        return "true" if value else "false"
    return value.text if isinstance(value, Number) else str(value)


def as_json(value: Any) -> str:
    """One line of JSON in which numbers keep their spelling. What JSON has no type for, such as a date, is text."""
    if isinstance(value, Number):
        return value.text
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(str(key))}: {as_json(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(as_json, value)) + "]"
    return json.dumps(value, default=str)


def too_large(where: str) -> CaspoError:
    return CaspoError(
        f"{where} is over the limit of {MAX_FILE_BYTES // 2**20:,} MiB or {MAX_ROWS:,} rows. "
        "Take a sample of it, or drop the columns that are not needed."
    )


def too_long(where: str) -> CaspoError:
    return CaspoError(f"{where}: the row is over the limit of {MAX_ROW_CHARACTERS:,} characters. Shorten or remove it.")


def too_deep(where: str) -> CaspoError:
    return CaspoError(f"{where}: lists and objects are nested more than {MAX_DEPTH} deep. Flatten the row.")


def checked_row(where: str, values: Any) -> Row:
    """A row from a format that can nest, once it is known to be an object within the limits."""
    if not isinstance(values, dict):
        raise CaspoError(
            f'{where}: a row must be an object, such as {{"question": "…", "answer": "…"}}, not {values!r:.40}.'
        )
    level: list[Any] = [values]
    characters = 0
    for _ in range(MAX_DEPTH):
        items = [item for parent in level for item in (parent.values() if isinstance(parent, dict) else parent)]
        characters += sum(len(item) if isinstance(item, str) else 1 for item in items)
        if characters > MAX_ROW_CHARACTERS:
            raise too_long(where)
        level = [item for item in items if isinstance(item, dict | list)]
        if not level:
            return Row(where, values)
    raise too_deep(where)
