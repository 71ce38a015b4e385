"""What promotion knows of a version: its stored validation results, and those of the model that it began as."""

from dataclasses import dataclass
from typing import Any

from caspo.core.errors import CaspoError
from caspo.core.records import Problem
from caspo.evaluation.results import scored_rows
from caspo.models.places import has_weights, places_of, weights_of
from caspo.store.artifacts import Artifact, Store
from caspo.store.mlflow.client import BASE_VALIDATION, CHAMPION, MODEL_TAG, OUT_TAG, ROUND_TAG, VALIDATION_TAG

Scores = dict[tuple[str, str, str], float]
_BY_HAND = f"set the alias {CHAMPION} in MLflow yourself"


@dataclass(frozen=True)
class Base:
    accuracy: float
    description: str


def _validation(version: Any) -> tuple[Store, Artifact, Artifact]:
    """The first place that still has the version's validation, with that and the problems that it was made from."""
    title, tags = f"Version {version.version} of {version.name}", version.tags
    if not {OUT_TAG, ROUND_TAG, VALIDATION_TAG} <= tags.keys():
        raise CaspoError(f"{title} was not registered by CASPO, so it has no validation results. To go on, {_BY_HAND}.")
    path = f"round-{tags[ROUND_TAG]}/validate"
    for store in map(Store, places_of(version)):
        validation, prepared = store.peek(path), store.peek("prepare")
        if (
            validation
            and prepared
            and validation.manifest.digest == tags[VALIDATION_TAG]
            and validation.manifest.inputs["prepare"] == prepared.manifest.digest
        ):
            return store, validation, prepared
    raise CaspoError(
        f"{title} was validated in {tags[OUT_TAG]}, but {path} or prepare is gone from there or was redone. "
        f"If the run has moved, run it again where it is now. Otherwise restore them, or {_BY_HAND}."
    )


def scores_of(version: Any) -> Scores:
    """Problems are known by what they say, since two data sets can give one id to different problems."""
    _, validation, prepared = _validation(version)
    problems = {
        each.id: ("\n".join(turn["content"] for turn in each.messages), each.answer, each.rule)
        for each in prepared.read("validation", Problem)
    }
    return {problems[row["problem_id"]]: row["score"] for row in scored_rows(validation, ["problem_id", "score"])}


def _round_0_in_mlflow(client: Any, version: Any) -> float:
    """For a run that has been cleaned up. Registering sent the figure, whether or not tracking was on."""
    parent = client.get_run(version.run_id).data.tags["mlflow.parentRunId"]
    return float(min(client.get_metric_history(parent, "validation.accuracy"), key=lambda point: point.step).value)


def base_of(client: Any, version: Any) -> Base:
    """The accuracy to beat: that of the recipe's own model, or the nearest thing to it that the run measured."""
    prepared = _validation(version)[2].manifest.digest

    def accuracy_in(path: str) -> float | None:
        for found in (Store(place).peek(path) for place in places_of(version)):
            if found and found.manifest.inputs["prepare"] == prepared:
                return float(found.stats["result"]["accuracy"])
        return None

    if (accuracy := accuracy_in(BASE_VALIDATION)) is not None:
        return Base(accuracy, f"the model before the warm-up {accuracy:.1%}")
    if version.tags[ROUND_TAG] == "0":
        return Base(0, "the model before the warm-up was not validated")
    if (accuracy := accuracy_in("round-0/validate")) is None:
        accuracy = _round_0_in_mlflow(client, version)
    return Base(accuracy, f"round 0 {accuracy:.1%}")


def check_weights(version: Any) -> None:
    """Whatever serves the champion would break if the alias moved to a folder that has been cleaned up."""
    if (folder := weights_of(version)) and not has_weights(folder):
        raise CaspoError(
            f"The weights of version {version.version} are gone from {version.tags[MODEL_TAG]}. "
            "If its run has moved, run it again where it is now. Otherwise restore them."
        )
