"""The one exception that users are meant to read."""

from importlib.util import find_spec


class CaspoError(Exception):
    """A fault that the user can mend. The message names the cause and the remedy; the command line exits 2."""


def require_package(name: str, extra: str) -> None:
    if not find_spec(name):
        raise CaspoError(f"This needs {name}, which is not installed. Install CASPO with the `{extra}` extra.")
