"""Moves the `champion` alias: forward on the evidence of validation problems, and back on request."""

import json
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from statistics import fmean
from typing import Any, Literal

from caspo.errors import CaspoError
from caspo.evaluation.metrics import paired_difference
from caspo.records import Attempt, Problem
from caspo.registry.client import (
    CANDIDATE,
    CHAMPION,
    MODEL_TAG,
    OUT_TAG,
    ROUND_TAG,
    VALIDATION_TAG,
    aliases,
    registry,
    version_of,
)
from caspo.store.artifacts import Store
from caspo.store.backend import open_backend

EVIDENCE_TAG, FORMER_TAG, ROLLED_BACK_TAG = "caspo.promotion", "caspo.former_champion", "caspo.rolled_back"
Scores = dict[tuple[str, str, str], float]


@dataclass(frozen=True)
class Comparison:
    n: int
    candidate_accuracy: float
    champion_accuracy: float
    difference: float
    interval: tuple[float, float]


@dataclass(frozen=True)
class Decision:
    name: str
    outcome: Literal["promoted", "refused", "unchanged", "rolled back"]
    reason: str
    champion: str | None  # the version that has the alias afterwards
    former_champion: str | None = None  # the version that lost it
    candidate: str | None = None
    margin: float | None = None
    comparison: Comparison | None = None


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _scores(version: Any) -> Scores:
    """Problems are known by what they say, since two data sets can give one id to different problems."""
    title, tags = f"Version {version.version} of {version.name}", version.tags
    by_hand = f"set the alias {CHAMPION} in MLflow yourself"
    if not {OUT_TAG, ROUND_TAG, VALIDATION_TAG} <= tags.keys():
        raise CaspoError(f"{title} was not registered by CASPO, so it has no validation results. To go on, {by_hand}.")
    store, path = Store(tags[OUT_TAG]), f"round-{tags[ROUND_TAG]}/validate"
    validation, prepared = store.find(path), store.find("prepare")
    if not (
        validation
        and prepared
        and validation.manifest.digest == tags[VALIDATION_TAG]
        and validation.manifest.inputs["prepare"] == prepared.manifest.digest
    ):
        raise CaspoError(
            f"{title} was validated in {tags[OUT_TAG]}, but {path} or prepare is gone from there or was redone. "
            f"Restore them, or {by_hand}."
        )
    problems = {each.id: (each.question, each.answer, each.rule) for each in prepared.read("validation", Problem)}
    return {problems[each.problem_id]: each.score for each in validation.read("attempts", Attempt)}


def _check_weights(version: Any) -> None:
    """Whatever serves the champion would break if the alias moved to a folder that has been cleaned up."""
    folder = version.tags.get(MODEL_TAG)
    if folder and not any(key.endswith(".safetensors") for key in open_backend(folder).keys("")):
        raise CaspoError(f"The weights of version {version.version} are gone from {folder}. Restore them first.")


def judge(candidate: Scores, champion: Scores, margin: float) -> tuple[bool, str, Comparison | None]:
    """A test of non-inferiority: too little evidence refuses, as bad evidence does."""
    shared = [problem for problem in candidate if problem in champion]
    if 2 * len(shared) < min(len(candidate), len(champion)):
        reason = (
            f"They were validated on different problems: {len(shared)} are common to the candidate's {len(candidate)} "
            f"and the champion's {len(champion)}. Run with the champion's data.train, or evaluate both on one "
            f"benchmark and set the alias {CHAMPION} in MLflow yourself."
        )
        return False, reason, None
    before, after = [champion[each] for each in shared], [candidate[each] for each in shared]
    difference, (low, high) = paired_difference(before, after)
    reason = (
        f"On {len(shared)} common validation problems the candidate has {fmean(after):.1%} right and the champion "
        f"{fmean(before):.1%}: {100 * difference:+.1f} points (95% interval {100 * low:+.1f} to {100 * high:+.1f}). "
    )
    if low >= -margin:
        reason += f"That rules out a loss of more than {100 * margin:g} points."
    elif high < 0:
        reason += "The candidate is clearly worse."
    else:
        reason += (
            f"That does not rule out a loss of more than {100 * margin:g} points. "
            "Validate on more problems, or allow a wider --margin."
        )
    return low >= -margin, reason, Comparison(len(shared), fmean(after), fmean(before), difference, (low, high))


def promote(name: str, margin: float) -> Decision:
    if not 0 <= margin < 1:
        raise CaspoError(f"--margin {margin:g}: give a share of problems, from 0 to below 1. Two points are 0.02.")
    with registry() as client:
        known = aliases(client, name)
        candidate, champion = known.get(CANDIDATE), known.get(CHAMPION)
        if not candidate:
            raise CaspoError(f"{name} has no {CANDIDATE}. Run with --set tracking.register_as={name} first.")
        decision = Decision(name, "unchanged", "The candidate is the champion already.", champion, None, candidate)
        if candidate == champion:
            return decision
        version = version_of(client, name, candidate)
        scores = _scores(version)
        _check_weights(version)
        passed, reason, comparison = True, "There was no champion to compare it with.", None
        if champion:
            passed, reason, comparison = judge(scores, _scores(version_of(client, name, champion)), margin)
        decision = replace(decision, outcome="refused", reason=reason, margin=margin, comparison=comparison)
        if passed:
            decision = replace(decision, outcome="promoted", champion=candidate, former_champion=champion)
        # The alias moves last, so that there is never a champion without its evidence and its way back.
        client.set_model_version_tag(name, candidate, EVIDENCE_TAG, json.dumps(asdict(decision) | {"time": _now()}))
        if passed:
            client.set_model_version_tag(name, candidate, FORMER_TAG, champion or "")
            if aliases(client, name).get(CHAMPION) != champion:
                raise CaspoError(f"The {CHAMPION} of {name} changed during the comparison. Run this again.")
            client.set_registered_model_alias(name, CHAMPION, candidate)
        return decision


def roll_back(name: str) -> Decision:
    """Each call goes one champion further back."""
    with registry() as client:
        known = aliases(client, name)
        if not (champion := known.get(CHAMPION)):
            raise CaspoError(f"{name} has no {CHAMPION}, so there is nothing to roll back.")
        if not (former := version_of(client, name, champion).tags.get(FORMER_TAG)):
            raise CaspoError(
                f"Version {champion} of {name} replaced no earlier {CHAMPION}. Move the alias in MLflow yourself."
            )
        _check_weights(version_of(client, name, former))
        client.set_registered_model_alias(name, CHAMPION, former)
        client.set_model_version_tag(name, champion, ROLLED_BACK_TAG, _now())
        client.delete_model_version_tag(name, champion, FORMER_TAG)
        reason = f"It was the champion before version {champion}."
        return Decision(name, "rolled back", reason, former, champion, known.get(CANDIDATE))
