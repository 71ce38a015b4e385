"""Turns a model's name (hub id[@REVISION], folder, run, s3:// URI or models:/NAME@ALIAS) into a local folder."""

import json
import re
import shutil
from functools import cache
from pathlib import Path
from typing import Any

from caspo.core.errors import CaspoError, CrashError
from caspo.core.progress import say
from caspo.models import adapters
from caspo.models.best_round import best_model, stored_recipe
from caspo.models.calibration import CALIBRATION, Calibration, parse_calibration
from caspo.models.companions import LICENCES, TOKENIZER
from caspo.models.marks import sampled_digest
from caspo.models.settings import own_settings
from caspo.store.artifacts import Store
from caspo.store.backend import open_backend
from caspo.store.manifest import digest_of

CARD = "caspo.json"  # beside a trained model: the settings and threshold to answer with
README = "README.md"  # beside it too, for people and for the hub
_ADDED_LATER = (CARD, CALIBRATION)  # so they are no part of a model's identity
_FILES = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja"]


@cache
def _version(uri: str) -> str:
    from caspo.models.registered import version_uri

    return version_uri(uri)


@cache
def _place_of(version: str) -> str:
    from caspo.models.registered import resolve_model_uri

    return resolve_model_uri(version)


def forget_aliases() -> None:
    """An alias can move, so it is looked up once for a command, or for a call of the API."""
    _version.cache_clear()
    _place_of.cache_clear()


def pinned(model: str) -> str:
    """A name that will keep its meaning: an alias becomes a version, and a run becomes its best round's model."""
    if model.startswith("models:/"):
        return _version(model)
    recipe = stored_recipe(model) if is_stored(model) else None
    return best_model(model, recipe) if recipe else model


def located(model: str) -> str:
    """A run, or a name in the registry, becomes the place of its weights."""
    model = pinned(model)
    return _place_of(_version(model)) if model.startswith("models:/") else model


def is_stored(model: str) -> bool:
    """A folder or an s3:// URI, as opposed to a hub id."""
    return Path(model).expanduser().exists() or model.startswith(("/", ".", "~")) or model.count("/") > 1


def _from_store(location: str, weights: bool) -> Path:
    """A model that a run made is checked against its manifest."""
    backend = open_backend(location)
    artifact = None
    if made := re.fullmatch(r"(.*[^/])/([^/]+)/([0-9a-f]{12})/?", backend.uri()):
        artifact = Store(made[1]).peek(made[2])
    if made and artifact and artifact.manifest.folder == made[3]:
        return artifact.fetch((name for name in artifact.manifest.files if _wanted(name, weights)), [CALIBRATION])
    names = backend.keys("") if location.startswith("s3://") else []
    return backend.fetch("", {name: "" for name in names if _wanted(name, weights)})


def _wanted(name: str, weights: bool) -> bool:
    return weights or not name.endswith(".safetensors")


@cache
def _from_hub(model: str, weights: bool) -> Path:
    from huggingface_hub import snapshot_download

    name, _, revision = model.partition("@")
    patterns = [pattern for pattern in (*_FILES, *TOKENIZER, *LICENCES) if _wanted(pattern, weights)]
    try:
        return Path(
            snapshot_download(name, revision=revision or None, allow_patterns=patterns, ignore_patterns=["*/*"])
        )
    except Exception as error:  # the client raises its own errors, its HTTP library's and the system's
        raise CrashError(
            f"The model {model!r} is not a folder, and the hub did not supply it ({str(error).splitlines()[0]}). "
            "Check the name, and set HF_TOKEN for a gated model."
        ) from error


def _fetched(place: str, on_the_hub: bool, weights: bool) -> Path:
    return (_from_hub if on_the_hub else _from_store)(place, weights)


def _without_weights(place: str) -> CaspoError:
    return CaspoError(f"{place} has no .safetensors weights. Pickled weights are not loaded: convert them.")


def _checked(folder: Path, place: str, weights: bool) -> Path:
    if not (folder / "config.json").is_file():
        raise CaspoError(f"{place} has no config.json. Give a model's folder, or a run's.")
    if weights and not any(folder.glob("*.safetensors")):
        raise _without_weights(place)
    return folder


def check_has_weights(model: str) -> None:
    """From a listing, so that none is downloaded."""
    if is_stored(place := located(model)):
        names = open_backend(place).keys("")
    else:
        from huggingface_hub import list_repo_files

        name, _, revision = place.partition("@")
        names = list_repo_files(name, revision=revision or None)
    if not any(name.endswith(".safetensors") and "/" not in name for name in names):
        raise _without_weights(place)


def _base_of(adapter: str) -> tuple[str, bool]:
    """Its place, and whether that is on the hub."""
    folder, local = _fetched(adapter, not is_stored(adapter), False), is_stored(adapter) and "://" not in adapter
    base, on_the_hub = adapters.base_of(folder, adapter, local)
    if adapters.is_adapter(_fetched(base, on_the_hub, False)):
        raise CaspoError(f"The base of {adapter}, {base}, is an adapter too. Merge that one first.")
    return base, on_the_hub


def _merged(adapter: str, folder: Path, weights: bool) -> Path:
    """It is made once, and kept in the local cache."""
    from caspo.store.s3 import local_cache

    base, on_the_hub = _base_of(adapter)
    store = local_cache()
    with store.filling(["merged", model_identity(adapter), weights]) as entry:
        merged, draft = entry / "files" / "merged", entry / "files" / "draft"
        if not merged.is_dir():
            base_folder = _checked(_fetched(base, on_the_hub, weights), base, weights)
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            if weights:
                say(f"Merging {adapter} into a copy of {base}, in {merged}")
                store.make_room(2 * sum(file.stat().st_size for file in base_folder.glob("*.safetensors")))
                adapters.merge(folder, base_folder, adapter, draft)
            else:
                adapters.describe(folder, base_folder, draft)
            draft.rename(merged)
    return merged


def model_folder(model: str, weights: bool = True) -> Path:
    """Without `weights`, the configuration and tokenizer alone are fetched."""
    model = located(model)
    folder = _fetched(model, not is_stored(model), weights)
    return _merged(model, folder, weights) if adapters.is_adapter(folder) else _checked(folder, model, weights)


def _identity(place: str, on_the_hub: bool) -> tuple[str, bool]:
    """That of the files at this place, and whether they are an adapter."""
    if place.startswith("s3://"):
        from caspo.store.s3 import S3Backend

        versions = S3Backend(place).versions()
        counted = (name for name in versions if name not in _ADDED_LATER and any(map(Path(name).match, _FILES)))
        return digest_of({name: versions[name] for name in counted}), adapters.ADAPTER_CONFIG in versions
    folder = _fetched(place, on_the_hub, weights=False)
    if not (is_adapter := adapters.is_adapter(folder)):
        _checked(folder, place, weights=False)
    if on_the_hub:
        return f"{place.partition('@')[0]}@{folder.name}", is_adapter  # the hub names a snapshot after its commit
    files = (path for pattern in _FILES for path in folder.glob(pattern))
    return sampled_digest(sorted(path for path in files if path.name not in _ADDED_LATER)), is_adapter


def model_identity(model: str) -> str:
    """Changes when the model does. Large local files are sampled throughout, to keep a resumed run quick."""
    model = located(model)
    identity, is_adapter = _identity(model, not is_stored(model))
    return f"{identity}+{_identity(*_base_of(model))[0]}" if is_adapter else identity


def _file_at(place: str, name: str, from_the_hub: bool) -> bytes | None:
    if is_stored(place):
        return open_backend(place).read(name)
    if from_the_hub and (path := _from_hub(place, False) / name).is_file():
        return path.read_bytes()
    return None


def model_card(model: str, from_the_hub: bool = False) -> dict[str, Any]:
    """The settings to answer with, for a run or a model that CASPO trained; empty for any other.

    The hub is asked only if `from_the_hub`, so that reading a recipe needs no network.
    """
    place = located(model)
    if data := _file_at(place, CARD, from_the_hub):
        try:
            return own_settings(json.loads(data)["settings"])
        except (ValueError, KeyError, TypeError) as error:
            raise CaspoError(f"{place}/{CARD} is damaged. Restore it, or delete it to use the defaults.") from error
    is_a_run = place != model and not model.startswith("models:/")  # whose best is the model that it started from
    return own_settings(stored_recipe(model) or {}) if is_a_run else {}


def model_calibration(model: str) -> Calibration | None:
    data = _file_at(place := located(model), CALIBRATION, from_the_hub=True)
    return None if data is None else parse_calibration(data, f"{place}/{CALIBRATION}")
