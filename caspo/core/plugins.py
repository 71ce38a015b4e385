"""Loads a checker, critic, strategy or method by reference: FILE.py:NAME or MODULE:NAME."""

import hashlib
import importlib
import importlib.util
import re
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from caspo.core.errors import CaspoError

_REFERENCE = re.compile(r"(.+\.py|[A-Za-z_][\w.]*):[A-Za-z_]\w*")


def names_code(text: str) -> bool:
    return bool(_REFERENCE.fullmatch(text))


def read_source(file: str) -> bytes:
    try:
        return Path(file).expanduser().read_bytes()
    except OSError as error:
        raise CaspoError(f"{file} could not be loaded: {error.strerror}. Give the path of a Python file.") from None


def _from_file(path: Path, source: bytes | None) -> ModuleType:
    """Named after its contents, so that a file that was edited, as from a notebook, is read again."""
    source = path.read_bytes() if source is None else source
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)  # it may import the files beside it, as a script may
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


def load_object(reference: str, source: bytes | None = None) -> Any:
    """This runs the code, so the reference must come from the user's recipe, and never from data or a request.

    `source` is what a FILE.py held when it was read earlier.
    """
    place, _, name = reference.rpartition(":")
    try:
        module = (
            _from_file(Path(place).expanduser(), source) if place.endswith(".py") else importlib.import_module(place)
        )
    except Exception as error:
        if place.startswith("caspo."):
            raise
        raise CaspoError(f"{reference} could not be loaded: {type(error).__name__}: {error}") from error
    if not hasattr(module, name):
        raise CaspoError(f"{place} defines no {name}. Give FILE.py:NAME or MODULE:NAME.")
    return getattr(module, name)


def _file_of(module: str) -> str:
    try:
        spec = importlib.util.find_spec(module)
    except Exception as error:  # finding a module imports the packages above it
        raise CaspoError(f"{module} could not be loaded: {type(error).__name__}: {error}") from error
    if not spec or not spec.origin or not spec.has_location:
        raise CaspoError(f"{module} could not be loaded: no such module. Install it, or give its file as FILE.py:NAME.")
    return spec.origin


def source_of(reference: str) -> bytes:
    """The file that the reference names, which is read and not run."""
    place = reference.rpartition(":")[0]
    return read_source(place if place.endswith(".py") else _file_of(place))


def source_digest(reference: str, source: bytes | None = None) -> str:
    """For a stage's fingerprint. What the file imports is not covered."""
    return hashlib.sha256(source_of(reference) if source is None else source).hexdigest()
