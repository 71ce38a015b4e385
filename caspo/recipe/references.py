"""The settings that name a file of code, as FILE.py:NAME."""

from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

from caspo.core.plugins import names_code

Values = dict[str, Any]

# A star stands for every key or item.
_SETTINGS = ("data.rule", "data.benchmarks.*.rule", "critic.kind", "evaluate.strategies.*", "evaluate.extra.*.*")


def _changed_at(value: Any, path: list[str], change: Callable[[str], str]) -> Any:
    if not path:
        if not isinstance(value, str) or not names_code(value):
            return value
        place, _, name = value.rpartition(":")
        return f"{change(place)}:{name}" if place.endswith(".py") else value
    key, *rest = path
    if isinstance(value, dict):
        return {name: _changed_at(item, rest, change) if key in (name, "*") else item for name, item in value.items()}
    if isinstance(value, list) and key == "*":
        return [_changed_at(item, rest, change) for item in value]
    return value


def with_files_changed(values: Values, change: Callable[[str], str]) -> Values:
    """The settings, with `change` applied to the FILE of every FILE.py:NAME."""
    for setting in _SETTINGS:
        values = _changed_at(values, setting.split("."), change)
    return values


def named_files(values: Values) -> list[str]:
    files: list[str] = []

    def note(file: str) -> str:
        files.append(file)
        return file

    with_files_changed(values, note)
    return files


def without_folders(values: Values) -> Values:
    """For fingerprints, since the same code lies in one folder on a laptop and in another in a pod."""
    return with_files_changed(values, lambda file: PurePosixPath(file).name)
