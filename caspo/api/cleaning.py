"""Frees the weights of finished runs that nothing needs. They are nearly all of a run's size.

Only files that a manifest lists are deleted. Manifests and records stay, so every stage still counts as done.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from caspo.api.arguments import Place, as_names
from caspo.api.stored import runs_in
from caspo.core.errors import CaspoError
from caspo.registry.needed import Versions, has_run
from caspo.runs.borrowing import borrowers
from caspo.runs.history import best_round, rounds
from caspo.runs.run import RECIPE_FILE, Run
from caspo.runs.status import status_of
from caspo.store.artifacts import CLEANED, Artifact, Store
from caspo.tracking.sync import sent, state_key, state_keys


@dataclass(frozen=True)
class Weights:
    """One round's."""

    run: str
    round: int
    size: int  # in bytes
    kept_because: str | None  # None if they can go


@dataclass(frozen=True)
class Cleanup:
    """What would be deleted and what kept. Nothing is deleted until `apply`."""

    weights: list[Weights]
    skipped: dict[str, str]  # a run that is left whole -> why
    _runs: list[str] = field(repr=False)

    @property
    def size(self) -> int:
        """The bytes that would be freed."""
        return sum(each.size for each in self.weights if not each.kept_because)

    def apply(self) -> int:
        """Returns the bytes freed. Each run is judged again first, since it may have gone on or been registered."""
        planned, freed = [each for each in self.weights if not each.kept_because], 0
        for location in dict.fromkeys(each.run for each in planned):
            with Store(location).backend.exclusively():
                for each in _plan([location], self._runs).weights:
                    if each in planned:
                        _delete(each)
                        freed += each.size
        return freed


def _weight_files(model: Artifact) -> dict[str, int]:
    listed = {f"{model.prefix}/{name}" for name in model.manifest.files if name.endswith(".safetensors")}
    return {key: each.size for key, each in model.backend.details(model.prefix).items() if key in listed}


def _delete(weights: Weights) -> None:
    if model := Run.open(weights.run).model_artifact(weights.round):
        model.backend.create(f"{model.prefix}/{CLEANED}", b"")
        for key in _weight_files(model):
            model.backend.remove(key)


def _unasked_registry(run: Run, versions: Versions | None) -> str | None:
    """Registering sends a run to MLflow, and the run notes each MLflow that it was sent to."""
    for key in state_keys(run):
        if not versions or not (key == state_key() or any(map(has_run, sent(run, key).runs.values()))):
            return (
                "it was sent to an MLflow that is not the one at hand, and may be registered there. Set "
                f"MLFLOW_TRACKING_URI to it, or if that MLflow is gone for good, delete {run.store.backend.uri(key)}"
            )
    return None


def _need_of(model: Artifact, versions: Versions | None, recipes: dict[str, bytes]) -> str | None:
    if versions and (version := versions.needing(model)):
        return f"it is {version}"
    if not versions and model.backend.read(f"{model.prefix}/MLmodel"):
        return "it was registered, and there is no MLflow here to ask"
    naming_it = [location for location, recipe in recipes.items() if model.manifest.folder.encode() in recipe]
    if users := naming_it or borrowers(model):
        return f"{users[0]} uses it"
    if not model.uri.startswith("s3://") and Path(model.uri).resolve() != Path(model.uri):
        return "it is a link to another folder"
    return None


def _weights_of(run: Run, versions: Versions | None, recipes: dict[str, bytes]) -> Iterable[Weights]:
    best = best_round(run).number
    for number in (each.number for each in rounds(run)):
        if (model := run.model_artifact(number)) and (files := _weight_files(model)):
            need = "it is the best round" if number == best else _need_of(model, versions, recipes)
            yield Weights(run.uri, number, sum(files.values()), need)


def _plan(locations: list[str], known: list[str]) -> Cleanup:
    versions, weights, skipped = Versions.ask(), list[Weights](), {}
    recipes = {location: Store(location).backend.read(RECIPE_FILE) or b"" for location in known}
    for location in locations:
        if (state := status_of(location).state) != "finished":
            skipped[location] = f"its state is {state}, and only finished runs are cleaned"
        elif why := _unasked_registry(run := Run.open(location), versions):
            skipped[location] = why
        else:
            weights += _weights_of(run, versions, recipes)
    return Cleanup(weights, skipped, known)


def plan_cleanup(locations: Place | Iterable[Place] = "runs") -> Cleanup:
    """For the runs in these folders or s3:// prefixes. It raises if MLflow is set and cannot be reached."""
    if not (runs := runs_in(locations)):
        raise CaspoError(f"There is no run in {', '.join(as_names(locations))}. Give a folder that holds runs.")
    return _plan(runs, runs)
