"""Where a version's files lie: in its run, and for a run in a folder also among MLflow's own, in case that moves."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from caspo.store.artifacts import Store
from caspo.store.backend import open_backend
from caspo.store.folder import FolderBackend, link_or_copy
from caspo.store.mlflow.client import BASE_VALIDATION, KEPT_TAG, MODEL_TAG, OUT_TAG, ROUND_TAG, VALIDATION_TAG
from caspo.store.mlflow.connection import local_files


def _kept_folder(tags: dict[str, str]) -> Path:
    return local_files() / "caspo" / tags[VALIDATION_TAG][:12]


def _model_prefix(tags: dict[str, str]) -> str:
    return tags[MODEL_TAG].removeprefix(tags[OUT_TAG]).lstrip("/")


def _is_same(file: Path, copy: Path) -> bool:
    """A link shares its file's size and time, and a copy is given them."""
    with suppress(FileNotFoundError):
        return len({(each.st_size, each.st_mtime_ns) for each in (file.stat(), copy.stat())}) == 1
    return False


def _link(file: Path, kept: FolderBackend, key: str) -> None:
    with kept.scratch() as scratch:
        link_or_copy(file, scratch / "file")
        (kept.root / key).parent.mkdir(parents=True, exist_ok=True)
        (scratch / "file").replace(kept.root / key)


def keep(tags: dict[str, str]) -> str | None:
    """Keeps the model and its evidence, laid out as in the run, and returns where. A run on S3 is left where it is."""
    if tags[OUT_TAG].startswith("s3://"):
        return None
    run, kept = Store(tags[OUT_TAG]), FolderBackend(str(_kept_folder(tags)))
    model = _model_prefix(tags).rpartition("/")[0]
    paths = ("prepare", BASE_VALIDATION, "round-0/validate", f"round-{tags[ROUND_TAG]}/validate", model)
    for artifact in filter(None, map(run.peek, paths)):
        for key in [*run.backend.keys(artifact.prefix), f"{artifact.path}/manifest.json"]:
            file = Path(run.backend.uri(key))
            if not _is_same(file, kept.root / key):
                _link(file, kept, key)
    return kept.uri()


def places_of(version: Any) -> list[str]:
    """Its run first. The last is for a working folder that has moved as a whole, with mlflow.db in it."""
    tags = version.tags
    kept = [tags[KEPT_TAG], str(_kept_folder(tags))] if KEPT_TAG in tags else []
    return [tags[OUT_TAG], *kept]


def has_weights(folder: str) -> bool:
    return any(key.endswith(".safetensors") for key in open_backend(folder).keys(""))


def weights_of(version: Any) -> str | None:
    """None for a version that CASPO did not register. A model's folder is named after its contents."""
    tags = version.tags
    folders = [f"{place}/{_model_prefix(tags)}" for place in places_of(version)] if KEPT_TAG in tags else []
    return next(filter(has_weights, folders), tags.get(MODEL_TAG))
