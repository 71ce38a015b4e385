"""The exceptions that users are meant to read."""

from importlib.util import find_spec


class CaspoError(Exception):
    """A fault that the user can mend. The message names the cause and the remedy; the command line exits 2."""


class CrashError(CaspoError):
    """A process died or a service was down, so the same input may work next time. A cluster tries again."""


def require_package(name: str, extra: str) -> None:
    if not find_spec(name):
        raise CaspoError(f"This needs {name}, which is not installed. Install CASPO with the `{extra}` extra.")
