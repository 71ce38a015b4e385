"""Adds a model to the registry once, where it lies."""

import platform
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import yaml

from caspo.errors import CaspoError
from caspo.registry.client import CANDIDATE, VALIDATION_TAG, aliases
from caspo.stages.tracking import tracking_uri
from caspo.store.artifacts import Artifact
from caspo.store.manifest import digest_of

_IDENTITY_TAG = "caspo.identity"


def check_name(name: str) -> None:
    if not re.fullmatch(r"[\w.-]+", name):
        raise CaspoError(f"tracking.register_as is {name!r}. Use only letters, digits, dots, hyphens and underscores.")


def _source(client: Any, model: Artifact, run_id: str) -> str:
    """An MLmodel file makes the weights' own folder an MLflow model. Inference servers ignore it."""
    flavor = {
        "loader_module": "caspo.registry.pyfunc",
        "python_version": platform.python_version(),
        "config": {"strategy": "cat", "overrides": []},
    }
    metadata = {"model": model.uri, "sha256": model.manifest.files}
    text = yaml.safe_dump({"flavors": {"python_function": flavor}, "run_id": run_id, "metadata": metadata})
    model.backend.write(f"{model.prefix}/MLmodel", text.encode())
    if model.uri.startswith("s3://") or not tracking_uri().startswith(("http://", "https://")):
        return model.uri
    # A server refuses a local folder as a source, so it gets the MLmodel file alone, which names the folder.
    client.log_text(run_id, text, "model/MLmodel")
    return f"{client.get_run(run_id).info.artifact_uri}/model"


def _ensure(holds: Callable[[], object], action: Callable[[], object]) -> None:
    """An action that fails because a simultaneous attempt has just done the same is no failure."""
    if not holds():
        try:
            action()
        except Exception:
            if not holds():
                raise


def register_version(client: Any, name: str, model: Artifact, run_id: str, tags: dict[str, str], about: str) -> str:
    """The model's version, which is new only if no earlier or simultaneous attempt made one."""
    identity = digest_of([model.uri, tags[VALIDATION_TAG]])  # validation has the weights among its inputs

    def registered() -> list[int]:
        found = client.search_model_versions(f"name = '{name}' and tags.`{_IDENTITY_TAG}` = '{identity}'")
        return sorted(int(version.version) for version in found)

    def is_gone(version: int) -> bool:
        return version not in registered()

    def is_candidate(version: int) -> bool:
        """Or was: running an old run again must not take the alias back from a newer one."""
        return int(aliases(client, name).get(CANDIDATE, 0)) >= version

    if not registered():
        # MLflow would register a source that does not exist.
        stored = set(model.backend.keys(model.prefix))
        if lost := [file for file in model.manifest.files if f"{model.prefix}/{file}" not in stored]:
            raise CaspoError(f"{model.uri}/{lost[0]} is missing, so the model was not registered. Restore it.")
        _ensure(
            lambda: client.search_registered_models(f"name = '{name}'"), lambda: client.create_registered_model(name)
        )
        source = _source(client, model, run_id)
        client.create_model_version(name, source, run_id, tags | {_IDENTITY_TAG: identity}, description=about)
    # MLflow has no conditional create, so attempts that raced agree afterwards to keep the earliest.
    first, *repeats = registered()
    for repeat in repeats:
        _ensure(partial(is_gone, repeat), partial(client.delete_model_version, name, str(repeat)))
    _ensure(partial(is_candidate, first), partial(client.set_registered_model_alias, name, CANDIDATE, str(first)))
    return str(first)
