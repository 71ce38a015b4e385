"""What `mlflow.pyfunc.load_model` returns for a registered version. Every MLmodel file names this module."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import yaml
from mlflow.exceptions import MlflowException
from mlflow.protos.databricks_pb2 import BAD_REQUEST

from caspo.core.errors import CaspoError
from caspo.inference.answering import OpenModel, as_problems, by_strategies, recipe_for
from caspo.registry.parameters import check_stored_config, requested
from caspo.store.manifest import file_hash


class RefusedError(MlflowException, CaspoError):
    """MLflow's server passes on the message of its own kind of error, and replaces that of any other."""


def questions_in(data: Any) -> list[str]:
    """A string, a list of strings, or a table or records with a `question` column."""
    if hasattr(data, "columns"):
        data = data.iloc[:, 0] if len(data.columns) == 1 else data.get("question")
    elif isinstance(data, Mapping):
        data = data.get("question")
    data = data.tolist() if hasattr(data, "tolist") else data
    questions = []
    for number, row in enumerate(data if isinstance(data, list | tuple) else [data], 1):
        question = row.get("question") if isinstance(row, Mapping) else row
        if not isinstance(question, str) or not question.strip():
            raise CaspoError(f"Row {number} has no question. Give strings, or a table with a `question` column.")
        questions.append(question)
    return questions


class Answerer:
    def __init__(self, model: str, strategy: str, overrides: Sequence[str]) -> None:
        self._strategy = strategy
        self._model = OpenModel(recipe_for(model, [*overrides, by_strategies([strategy])]))

    def predict(self, model_input: Any, params: dict[str, Any] | None = None) -> list[dict[str, Any]]:
        """For each question, what `caspo solve --json` prints."""
        try:
            strategy, overrides = requested(params or {})
            problems = as_problems(questions_in(model_input))
            return list(map(asdict, self._model.solve(problems, strategy or self._strategy, overrides)))
        except CaspoError as error:
            raise RefusedError(str(error), BAD_REQUEST) from error
        except Exception as error:
            raise MlflowException(f"{type(error).__name__}: {error}") from error


def _load_pyfunc(path: str, model_config: dict[str, Any]) -> Answerer:
    """`model_config` is the file's own, with the caller's laid over it. Only the caller's may name code."""
    folder = Path(path).resolve()
    stored = yaml.safe_load((folder / "MLmodel").read_text())
    check_stored_config(stored["flavors"]["python_function"].get("config", {}))
    metadata = stored["metadata"]
    if not (folder / "config.json").exists():  # only the MLmodel file was registered
        folder = Path(metadata["model"])
        if not (folder / "config.json").exists():  # and its run has moved
            folder = Path(metadata.get("kept") or folder)
    for name, expected in metadata["sha256"].items():
        if not (folder / name).is_file() or file_hash(folder / name) != expected:
            raise CaspoError(f"{metadata['model']}/{name} is missing or was altered. Restore it.")
    return Answerer(str(folder), model_config["strategy"], model_config["overrides"])
