"""Adds a model to the registry once, and follows its run when that moves."""

import platform
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from caspo.core.errors import CaspoError
from caspo.models.places import keep
from caspo.registry.parameters import SIGNATURE
from caspo.store.artifacts import Artifact
from caspo.store.backend import is_gone, open_backend
from caspo.store.mlflow.client import CANDIDATE, KEPT_TAG, OUT_TAG, ROUND_TAG, VALIDATION_TAG, aliases
from caspo.store.mlflow.connection import tracking_uri


def check_name(name: str) -> None:
    if not re.fullmatch(r"[\w.-]+", name):
        raise CaspoError(f"tracking.register_as is {name!r}. Use only letters, digits, dots, hyphens and underscores.")


def _source(client: Any, model: Artifact, run_id: str, kept: str | None) -> str:
    """An MLmodel file makes the weights' own folder an MLflow model. Inference servers ignore it."""
    flavor = {
        "loader_module": "caspo.registry.pyfunc",
        "python_version": platform.python_version(),
        "config": {"strategy": "cat", "overrides": []},
    }
    copy = f"{kept}/{model.prefix}" if kept else None
    metadata = {"model": model.uri, "kept": copy, "sha256": model.manifest.files}
    flavors = {"python_function": flavor}
    text = yaml.safe_dump({"flavors": flavors, "signature": SIGNATURE, "run_id": run_id, "metadata": metadata})
    model.backend.write(f"{model.prefix}/MLmodel", text.encode())
    if not copy:
        return model.uri
    if not tracking_uri().startswith(("http://", "https://")):
        open_backend(copy).write("MLmodel", text.encode())
        return Path(copy).as_uri()
    # A server refuses a local folder as a source, so it gets the MLmodel file alone, which names the folders.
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
    model.check_present()  # MLflow would register a source that does not exist
    if kept := keep(tags):
        tags = tags | {KEPT_TAG: kept}

    def has_moved(version: Any) -> bool:
        """A copy of a run, whose original is still there, gets a version of its own."""
        return is_gone(version.tags[OUT_TAG], f"round-{tags[ROUND_TAG]}/validate")

    def registered() -> list[int]:
        # Validation has the weights among its inputs, so its digest stands for them too.
        found = client.search_model_versions(f"name = '{name}' and tags.`{VALIDATION_TAG}` = '{tags[VALIDATION_TAG]}'")
        ours = [each for each in found if each.tags[OUT_TAG] == tags[OUT_TAG]]
        moved = [each for each in found if not ours and has_moved(each)]
        return sorted(int(version.version) for version in ours or moved[:1])

    def is_deleted(version: int) -> bool:
        return version not in registered()

    def is_candidate(version: int) -> bool:
        """Or was: running an old run again must not take the alias back from a newer one."""
        return int(aliases(client, name).get(CANDIDATE, 0)) >= version

    if not registered():
        _ensure(
            lambda: client.search_registered_models(f"name = '{name}'"), lambda: client.create_registered_model(name)
        )
        client.create_model_version(name, _source(client, model, run_id, kept), run_id, tags, description=about)
    # MLflow has no conditional create, so attempts that raced agree afterwards to keep the earliest.
    first, *repeats = registered()
    for repeat in repeats:
        _ensure(partial(is_deleted, repeat), partial(client.delete_model_version, name, str(repeat)))
    version = client.get_model_version(name, str(first))
    if outdated := {key: value for key, value in tags.items() if version.tags.get(key) != value}:
        _source(client, model, version.run_id, kept)  # writes the MLmodel file anew, with the folders as they are now
        for key, value in outdated.items():
            client.set_model_version_tag(name, str(first), key, value)
    _ensure(partial(is_candidate, first), partial(client.set_registered_model_alias, name, CANDIDATE, str(first)))
    return str(first)
