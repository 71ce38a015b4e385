"""Finding a field in a row, under its usual names or where the user says it is."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from caspo.data.backslashes import starts_a_command
from caspo.data.names import USUAL, plain
from caspo.data.row import as_text

MISSING: Any = object()  # the row has no such column, which is not the same as an empty cell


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
