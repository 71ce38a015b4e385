"""From the API's arguments, which are Python values, to what the layers below take."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from typing import Any

from caspo.core.errors import CaspoError
from caspo.recipe.load import Override, Source, merge, setting_types

Place = str | os.PathLike[str]
RecipeLike = Place | Mapping[str, Any]
Overrides = Mapping[str, Any] | Sequence[str] | None  # dotted or nested keys; or KEY=VALUE texts, as for --set


def _reference(code: Any, key: str) -> str:
    """A recipe is stored, and read again by other processes, so it holds code by name."""
    module, name = getattr(code, "__module__", ""), getattr(code, "__qualname__", "")
    if module == "__main__" or getattr(sys.modules.get(module), name, None) is not code:
        raise CaspoError(
            f"{key}: other processes could not import {name or code!r}. Define it at the top level of a file of its "
            "own, and import it from there or name it as FILE.py:NAME."
        )
    return f"{module}:{name}"


def _plain(value: Any, key: str) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {name: _plain(item, key) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, key) for item in value]
    if callable(value):
        return _reference(value, key)
    return value.tolist() if hasattr(value, "tolist") else value  # as NumPy's numbers have


def _changes(values: Mapping[str, Any], within: tuple[str, ...] = ()) -> Iterator[dict[str, Any]]:
    """One for each value. Further in, a dot may be part of a name, such as a column's."""
    for key, value in values.items():
        is_a_path = not within or ".".join([*within, str(key)]) in setting_types()
        path = (*within, *str(key).split(".")) if is_a_path else (*within, str(key))
        if isinstance(value, Mapping) and value:
            yield from _changes(value, path)
        else:
            yield reduce(lambda inner, name: {name: inner}, reversed(path), _plain(value, ".".join(path)))


def as_overrides(overrides: Overrides) -> list[Override]:
    if isinstance(overrides, Mapping):
        return list(_changes(overrides))
    return [overrides] if isinstance(overrides, str) else list(overrides or [])


def as_source(recipe: RecipeLike) -> Source:
    if isinstance(recipe, Mapping):
        return reduce(merge, _changes(recipe), dict[str, Any]())
    return os.fspath(recipe)


def as_names(places: Place | Iterable[Place]) -> list[str]:
    """One name is taken as a list of one, and not as its letters."""
    return [os.fspath(places)] if isinstance(places, str | os.PathLike) else [os.fspath(each) for each in places]
