"""Where MLflow is: at MLFLOW_TRACKING_URI, or in mlflow.db in the working folder."""

import logging
import os
from pathlib import Path
from typing import Any

from caspo.store.folder import FolderBackend

DATABASE = "mlflow.db"


def _sqlite_uri(path: Path) -> str:
    from sqlalchemy import URL

    return URL.create("sqlite", database=str(path)).render_as_string()  # which escapes the ? and % of a folder's name


def tracking_uri() -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or _sqlite_uri(Path(DATABASE).resolve())


def database() -> Path | None:
    """The SQLite file, where MLflow is one."""
    if not (uri := tracking_uri()).startswith("sqlite:///"):
        return None
    from sqlalchemy import make_url

    return Path(make_url(uri).database or "").resolve()


def local_files() -> Path:
    """The folder for MLflow's files on this machine."""
    return (path.parent if (path := database()) else Path.cwd()) / "mlruns"


def _create_database(path: Path) -> None:
    """MLflow makes its tables in many steps, and cannot go on from the middle. So the file appears whole."""
    from mlflow import MlflowClient

    folder = FolderBackend(str(path.parent))
    with folder.scratch() as scratch:
        MlflowClient(_sqlite_uri(scratch / DATABASE))
        folder.create(path.name, (scratch / DATABASE).read_bytes())


def mlflow_client() -> Any:
    # By default the client retries a dead server for minutes, while the GPUs idle.
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "30")
    os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
    from mlflow import MlflowClient

    logging.getLogger("mlflow").setLevel(logging.WARNING)
    if (path := database()) and not path.exists():
        _create_database(path)
    return MlflowClient(tracking_uri())
