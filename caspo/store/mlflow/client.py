"""The registry's client, and the names that CASPO uses in it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from caspo.core.errors import CaspoError, CrashError
from caspo.store.mlflow.connection import DATABASE, mlflow_client, tracking_uri

CANDIDATE, CHAMPION = "candidate", "champion"
# Tags of a version that CASPO reads back.
MODEL_TAG, OUT_TAG, ROUND_TAG, VALIDATION_TAG = "caspo.model", "caspo.out", "caspo.round", "caspo.validation_digest"
KEPT_TAG = "caspo.kept"
BASE_VALIDATION = "base/validate"  # of the recipe's own model, in a run whose round 0 is a warmed-up one


def _without_passwords(text: str) -> str:
    return re.sub(r"//[^/\s]*@", "//", text)


def reason_of(error: Exception) -> str:
    return _without_passwords(str(error).partition("\n")[0])[:300].rstrip(". ")


def _where() -> str:
    return _without_passwords(tracking_uri())


def is_at_hand() -> bool:
    return bool(os.environ.get("MLFLOW_TRACKING_URI")) or Path(DATABASE).exists()


@contextmanager
def registry(create: bool = False) -> Iterator[Any]:
    """A client. Whatever goes wrong with MLflow inside the block becomes a CaspoError."""
    if not create and not is_at_hand():
        raise CaspoError("There is no mlflow.db here. Set MLFLOW_TRACKING_URI, or work in the folder that has it.")
    try:
        yield mlflow_client()
    except Exception as error:
        # Not only MlflowException: the client lets through the errors of its database and of its artifact store.
        if type(error).__module__.partition(".")[0] in ("builtins", "caspo"):
            raise
        raise CrashError(
            f"MLflow at {_where()} failed: {reason_of(error)}. Check MLFLOW_TRACKING_URI, that the server is up "
            "and that its --allowed-hosts has this host name, then run again."
        ) from error


def is_missing(error: Exception) -> bool:
    return getattr(error, "error_code", None) == "RESOURCE_DOES_NOT_EXIST"


def aliases(client: Any, name: str) -> dict[str, str]:
    """Alias -> version."""
    try:
        return {alias: str(version) for alias, version in client.get_registered_model(name).aliases.items()}
    except Exception as error:
        if not is_missing(error):
            raise
        raise CaspoError(
            f"MLflow at {_where()} has no model {name!r}. Check the name, or register one by running with "
            f"--set tracking.register_as={name}."
        ) from error


def version_of(client: Any, name: str, number: str) -> Any:
    try:
        return client.get_model_version(name, number)
    except Exception as error:
        if not is_missing(error):
            raise
        raise CaspoError(
            f"MLflow at {_where()} has no version {number} of {name!r}. Choose one that it has."
        ) from error
