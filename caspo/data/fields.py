"""Finding a field in a row, under its usual names or where the user says it is."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

from caspo.data.backslashes import starts_a_command
from caspo.data.names import ALL, USUAL, plain
from caspo.data.row import Number, as_text
from caspo.recipe.data import Columns

Values = dict[str, Any]
MISSING: Any = object()  # the row has no such column, which is not the same as an empty cell
# A number, a question or a sum where a column's name should be.
_LIKE_A_PROBLEM = re.compile(r"\A[-$\d\s.,/%]+\Z|[?？=\\]|\d ?[+*×] ?\d|(\S+\s+){5}")
_LIKE_A_STRUCTURE = re.compile(r"""\s*(\[\s*[-{"'\d]|\{\s*["'])""")


class Broken(Exception):
    """Why a row gives no problem. Whoever catches it adds the row's place."""


def lookup(values: Any, path: str) -> Any:
    """The value at a dotted path, in any letter case. A number picks an item of a list."""
    if isinstance(values, dict):
        if path in values:
            return values[path]
        if (key := _spelling(tuple(values), path)) is not None:
            return values[key]
    elif isinstance(values, list) and path.isdecimal() and int(path) < len(values):
        return values[int(path)]
    head, dot, rest = path.partition(".")
    parent = lookup(values, head) if dot else MISSING
    return MISSING if parent is MISSING else lookup(parent, rest)


def usual(values: dict[str, Any], field: str) -> list[tuple[str, Any]]:
    """The columns, with their values, that bear the best name that the row has for a field."""
    return [(key, values[key]) for key in _usual_keys(tuple(values), field)]


def cells_of(values: Values, columns: Columns, field: str) -> list[tuple[str, Any]]:
    """The columns that hold a field, with their values."""
    path = getattr(columns, field)
    if path is None:
        return usual(values, field)
    if not path:
        return []
    if (value := lookup(values, path)) is MISSING:
        raise no_column(f"there is no column {path!r}", field, values)
    return [(path, value)]


def no_column(cause: str, field: str, values: Values) -> Broken:
    if ALL.isdisjoint(map(plain, values)) and any(_LIKE_A_PROBLEM.search(name[:200]) for name in values):
        return Broken(
            "the header is missing, as the first row reads like a problem. Add a row above it that names the columns, "
            f"such as question and answer. If it is the header, set data.columns.{field}"
        )
    return Broken(f"{cause}. Set data.columns.{field} to one of: {column_list(values)}")


def text_in(values: Values, columns: Columns, field: str) -> str:
    return agreed({column: text_of(value, column) for column, value in cells_of(values, columns, field)}, field) or ""


def agreed[Cell](cells: dict[str, Cell], field: str) -> Cell | None:
    """Columns of equal rank may repeat each other or be empty, but not differ."""
    filled = {column: cell for column, cell in cells.items() if cell}
    if len(set(filled.values())) > 1:
        raise Broken(f"{' and '.join(map(repr, filled))} differ. Set data.columns.{field} to the one with the {field}")
    return next(iter(filled.values()), None)


def structured(cell: Any) -> Any:
    """A table keeps a list or an object as text: as JSON, or as Python prints it if pandas wrote the table."""
    if isinstance(cell, str) and _LIKE_A_STRUCTURE.match(cell):
        for parse in (partial(json.loads, parse_float=Number), ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return parse(cell.strip())
    return cell


def record_in(values: dict[str, Any], question: str | None) -> dict[str, Any]:
    """The row; or, if its question is in a nested object, the row with that object's fields added."""
    if question is not None:
        holder = lookup(values, question.rpartition(".")[0]) if "." in question else None
        return holder | values if isinstance(holder, dict) else values
    if usual(values, "question"):
        return values
    holders = [nested for _, nested in _objects(values) if usual(nested, "question")]
    return holders[0] | values if len(holders) == 1 else values


def text_of(value: Any, column: str) -> str:
    """A cell's text without the space around it. A list of one counts as its item."""
    if isinstance(value, list) and len(value) <= 1:
        value = value[0] if value else None
    if isinstance(value, list | dict | bytes):
        part = next(iter(value), "KEY") if isinstance(value, dict) else 0
        kind = "an object" if isinstance(value, dict) else "a list" if isinstance(value, list) else "bytes"
        raise Broken(f"{column!r} holds {kind}, not text. Name one part of it in data.columns, as {column}.{part}")
    return "" if value is MISSING else _stripped(as_text(value) or "")


def _stripped(text: str) -> str:
    start = len(text) - len(text.lstrip())
    return text[start - 1 :].rstrip() if start and starts_a_command(text, start - 1) else text.strip()


def column_list(values: dict[str, Any]) -> str:
    paths = [
        f"{prefix}{key}"
        for prefix, nested in [("", values), *_objects(values)]
        for key, value in nested.items()
        if not isinstance(value, dict)
    ]
    return ", ".join(f"{path!r:.60}" for path in paths[:20]) + (", …" if len(paths) > 20 else "")


def _objects(values: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield f"{prefix}{key}.", value
            yield from _objects(value, f"{prefix}{key}.")


@lru_cache(maxsize=256)
def _spelling(keys: tuple[str, ...], name: str) -> str | None:
    matches = [key for key in keys if plain(key) == plain(name)]
    if len(matches) > 1:
        raise Broken(f"{name!r} could be {' or '.join(map(repr, matches))}. Spell it exactly")
    return matches[0] if matches else None


@lru_cache(maxsize=256)
def _usual_keys(keys: tuple[str, ...], field: str) -> list[str]:
    for group in USUAL[field]:
        if matches := [key for key in keys if plain(key) in group]:
            return matches
    return []
