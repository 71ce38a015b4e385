"""Turns a model's name (hub id[@REVISION], folder, s3:// URI or models:/NAME@ALIAS) into a local folder."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from caspo.core.errors import CaspoError
from caspo.models.marks import sampled_digest
from caspo.store.artifacts import Store
from caspo.store.backend import open_backend
from caspo.store.manifest import digest_of

CARD = "caspo.json"  # beside a trained model: the settings and threshold to answer with
_FILES = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja"]


@cache
def pinned(model: str) -> str:
    """models:/NAME@ALIAS becomes models:/NAME/VERSION. A process looks an alias up once, since it can move."""
    if model.startswith("models:/"):
        from caspo.models.registered import version_uri

        return version_uri(model)
    return model


@cache
def located(model: str) -> str:
    """A name in the registry becomes a folder or an s3:// URI."""
    if model.startswith("models:/"):
        from caspo.models.registered import resolve_model_uri

        return resolve_model_uri(pinned(model))
    return model


def _is_stored(model: str) -> bool:
    """A folder or an s3:// URI, as opposed to a hub id."""
    return Path(model).expanduser().exists() or model.startswith(("/", ".", "~")) or model.count("/") > 1


def _from_store(location: str, weights: bool) -> Path:
    """A model that a run made is checked against its manifest."""
    backend = open_backend(location)
    artifact = None
    if made := re.fullmatch(r"(.*[^/])/([^/]+)/([0-9a-f]{12})/?", backend.uri()):
        artifact = Store(made[1]).peek(made[2])
    if made and artifact and artifact.manifest.folder == made[3]:
        return artifact.fetch(name for name in artifact.manifest.files if _wanted(name, weights))
    names = backend.keys("") if location.startswith("s3://") else []
    return backend.fetch("", {name: "" for name in names if _wanted(name, weights)})


def _wanted(name: str, weights: bool) -> bool:
    return weights or not name.endswith(".safetensors")


@cache
def _from_hub(model: str, weights: bool) -> Path:
    from huggingface_hub import snapshot_download

    name, _, revision = model.partition("@")
    patterns = [pattern for pattern in _FILES if _wanted(pattern, weights)]
    try:
        return Path(
            snapshot_download(name, revision=revision or None, allow_patterns=patterns, ignore_patterns=["*/*"])
        )
    except Exception as error:  # the client raises its own errors, its HTTP library's and the system's
        raise CaspoError(
            f"The model {model!r} is not a folder, and the hub did not supply it ({str(error).splitlines()[0]}). "
            "Check the name, and set HF_TOKEN for a gated model."
        ) from error


def model_folder(model: str, weights: bool = True) -> Path:
    """Without `weights`, the configuration and tokenizer alone are fetched."""
    model = located(model)
    folder = (_from_store if _is_stored(model) else _from_hub)(model, weights)
    if not (folder / "config.json").is_file():
        raise CaspoError(
            f"{model} has no config.json. Give a model's folder, such as one named in a run's summary.json."
        )
    if weights and not any(folder.glob("*.safetensors")):
        raise CaspoError(f"{model} has no .safetensors weights. Pickled weights are not loaded: convert them.")
    return folder


def model_identity(model: str) -> str:
    """Changes when the model does. Large local files are sampled throughout, to keep a resumed run quick."""
    model = located(model)
    if model.startswith("s3://"):
        from caspo.store.s3 import S3Backend

        versions = S3Backend(model).versions().items()
        return digest_of({name: mark for name, mark in versions if name != CARD and any(map(Path(name).match, _FILES))})
    folder = model_folder(model, weights=False)
    if not _is_stored(model):
        return f"{model.partition('@')[0]}@{folder.name}"  # the hub names a snapshot after its commit
    return sampled_digest(sorted(path for pattern in _FILES for path in folder.glob(pattern) if path.name != CARD))


def model_card(model: str) -> dict[str, Any]:
    """The recipe settings stored with a model that CASPO trained; empty for any other."""
    model = located(model)
    data = open_backend(model).read(CARD) if _is_stored(model) else None
    return json.loads(data)["settings"] if data else {}
