"""Loads a checker, critic, strategy or method by reference: FILE.py:NAME or MODULE:NAME."""

import hashlib
import importlib
import re
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from caspo.core.errors import CaspoError

_REFERENCE = re.compile(r"(.+\.py|[A-Za-z_][\w.]*):[A-Za-z_]\w*")


def names_code(text: str) -> bool:
    return bool(_REFERENCE.fullmatch(text))


def _from_file(path: Path) -> ModuleType:
    """Named after its contents, so that a file that was edited, as from a notebook, is read again."""
    source = path.read_bytes()
    name = f"caspo_plugin_{hashlib.sha256(source).hexdigest()[:16]}"
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)  # dataclasses look their module up while they are defined
        module.__file__ = str(path.resolve())
        try:
            exec(compile(source, module.__file__, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def load_object(reference: str) -> Any:
    """This runs the code, so the reference must come from the user's recipe, and never from data or a request."""
    place, _, name = reference.rpartition(":")
    try:
        module = _from_file(Path(place).expanduser()) if place.endswith(".py") else importlib.import_module(place)
    except Exception as error:
        if place.startswith("caspo."):
            raise
        raise CaspoError(f"{reference} could not be loaded: {type(error).__name__}: {error}") from error
    if not hasattr(module, name):
        raise CaspoError(f"{place} defines no {name}. Give FILE.py:NAME or MODULE:NAME.")
    return getattr(module, name)


def source_digest(reference: str) -> str:
    """Of the file that the reference names, for a stage's fingerprint. What that file imports is not covered."""
    load_object(reference)
    place = reference.rpartition(":")[0]
    file = Path(place).expanduser() if place.endswith(".py") else Path(sys.modules[place].__file__ or "")
    return hashlib.sha256(file.read_bytes()).hexdigest()
