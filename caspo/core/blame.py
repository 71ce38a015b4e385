"""Turns a failure in a user's critic or strategy into an error that says whose it was, on what, and where."""

import inspect
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from caspo.core.errors import CaspoError, CrashError


class PluginError(CaspoError):
    """It names the code that failed already, so it is not wrapped again."""


@contextmanager
def blaming(subject: str, occasion: str) -> Iterator[None]:
    """As in `blaming("The critic mine.py:lint", "on problem 12")`."""
    try:
        yield
    except (PluginError, CrashError):
        raise
    except CaspoError as error:
        raise PluginError(f"{subject} failed {occasion}: {error}") from error
    except (Exception, SystemExit) as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        cause = f"{type(error).__name__}: {error} ({frame.filename}, line {frame.lineno})"
        raise PluginError(f"{subject} failed {occasion}: {cause}") from error


def check_parameters(function: Any, *names: str, **keywords: Any) -> None:
    """That it could be called with one value for each of the names, and with the keywords."""
    try:
        inspect.signature(function).bind(*names, **keywords)
    except TypeError as error:
        raise CaspoError(f"it must be a function of ({', '.join(names)}): {error}.") from None
