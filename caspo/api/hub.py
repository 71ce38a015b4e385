"""Uploads a model to the Hugging Face hub."""

import os
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from caspo.api.arguments import Place
from caspo.core.errors import CaspoError
from caspo.models.calibration import CALIBRATION
from caspo.models.folders import CARD, README, forget_aliases, is_stored, located, model_folder
from caspo.runs.history import Round
from caspo.runs.publishing import model_readme
from caspo.runs.run import Run
from caspo.runs.trained_on import place_in_a_run
from caspo.store.backend import open_backend

# Nothing else leaves the folder: its MLmodel file names private places, and it may hold the user's own files.
_WEIGHTS = ("*.safetensors", "*.safetensors.index.json")
_PUSHED = (
    *_WEIGHTS,
    CALIBRATION,
    *("config.json", "generation_config.json", "*processor_config.json", "chat_template.*", "tokenizer*"),
    *("special_tokens_map.json", "added_tokens.json", "vocab.*", "merges.txt"),
)


def _matches(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatch(name, pattern) for pattern in patterns)


def _readme_from_its_run(place: str) -> bytes | None:
    """For a model that was saved without one."""
    if not (found := place_in_a_run(place)) or not open_backend(found["run"]).read("recipe.json"):
        return None
    run, name = Run.open(found["run"]), found["round"] or "round-0"
    if not (validation := run.store.find(f"{name}/validate")):
        return None
    return model_readme(run, Round(int(name.removeprefix("round-")), validation)).encode()


def _files(place: str) -> dict[str, Path | bytes]:
    folder, backend = model_folder(place), open_backend(place)
    own = {path.name: path for path in sorted(folder.iterdir()) if path.is_file() and _matches(path.name, _PUSHED)}
    cards = {CARD: backend.read(CARD), README: backend.read(README) or _readme_from_its_run(place)}
    return {**own, **{name: data for name, data in cards.items() if data}}


def _upload(hub: Any, files: dict[str, Path | bytes], repo: str, public: bool, force: bool) -> str:
    from huggingface_hub import CommitOperationAdd, CommitOperationDelete

    created = hub.create_repo(repo, private=not public, exist_ok=True)
    held = hub.model_info(created.repo_id)
    if held.private == public:
        raise CaspoError(
            f"{created.repo_id} exists and is private. Make it public on the hub, or push without --public."
            if public
            else f"{created.repo_id} exists and is public. Add --public to publish the model, or choose another name."
        )
    names = [each.rfilename for each in held.siblings or []]
    # An earlier model's shards must not stay beside these.
    stale = [name for name in names if "/" not in name and _matches(name, (*_PUSHED, CARD)) and name not in files]
    if (taken := [*(name for name in names if name in files), *stale]) and not force:
        raise CaspoError(
            f"{created.repo_id} already has {taken[0]}. Choose another name, or add --force to replace it."
        )
    operations = [*(CommitOperationAdd(*each) for each in files.items()), *map(CommitOperationDelete, stale)]
    hub.create_commit(created.repo_id, operations, commit_message="Upload a model with CASPO")
    return str(created)


def push(model: Place, repo: str, public: bool = False, force: bool = False) -> str:
    """Uploads the model with its cards in one commit, and returns the URL. The token is HF_TOKEN, or the saved one."""
    from huggingface_hub import HfApi

    forget_aliases()
    if not is_stored(place := located(os.fspath(model))):
        raise CaspoError(f"{place} is not a folder, a run's trained model or a registered one, so it is not pushed.")
    files = _files(place)
    try:
        return _upload(HfApi(), files, repo, public, force)
    except CaspoError:
        raise
    except Exception as error:  # the client raises its own errors, its HTTP library's and the system's
        raise CaspoError(
            f"The hub did not take {repo} ({' '.join(str(error).split())[:400]}). "
            "Check the name, and that HF_TOKEN may write there."
        ) from error
