"""Moves the `champion` alias: forward on the evidence of validation problems, and back on request."""

import json
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from math import isclose
from statistics import fmean
from typing import Any, Literal

from caspo.core.errors import CaspoError
from caspo.evaluation.metrics import paired_difference
from caspo.registry.evidence import Scores, base_of, check_weights, scores_of
from caspo.store.mlflow.client import CANDIDATE, CHAMPION, aliases, registry, version_of

EVIDENCE_TAG, FORMER_TAG = "caspo.promotion", "caspo.former_champion"
# On a version that a rollback took the alias from, and on the one that got it back.
ROLLED_BACK_TAG, RESTORED_TAG = "caspo.rolled_back", "caspo.restored_from"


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


def _decide(client: Any, version: Any, champion: str | None, margin: float) -> tuple[bool, str, Comparison | None]:
    if when := version.tags.get(ROLLED_BACK_TAG):
        reason = f"It was rolled back at {when}. To let it stand again, delete its tag {ROLLED_BACK_TAG} in MLflow."
        return False, reason, None
    scores = scores_of(version)
    check_weights(version)
    accuracy, base = fmean(scores.values()), base_of(client, version)
    on_base = f"It has {accuracy:.1%} of its {len(scores)} validation problems right, and {base.description}."
    if accuracy <= base.accuracy or isclose(accuracy, base.accuracy):
        return False, f"It is no better than the model that it was trained from. {on_base}", None
    if not champion:
        return True, f"{on_base} There was no champion to compare it with.", None
    return judge(scores, scores_of(version_of(client, version.name, champion)), margin)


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
        passed, reason, comparison = _decide(client, version, champion, margin)
        decision = replace(decision, outcome="refused", reason=reason, margin=margin, comparison=comparison)
        if passed:
            decision = replace(decision, outcome="promoted", champion=candidate, former_champion=champion)
        # The alias moves last, so that there is never a champion without its evidence and its way back.
        client.set_model_version_tag(name, candidate, EVIDENCE_TAG, json.dumps(asdict(decision) | {"time": _now()}))
        if passed:
            client.set_model_version_tag(name, candidate, FORMER_TAG, champion or "")
            if RESTORED_TAG in version.tags:
                client.delete_model_version_tag(name, candidate, RESTORED_TAG)
            if aliases(client, name).get(CHAMPION) != champion:
                raise CaspoError(f"The {CHAMPION} of {name} changed during the comparison. Run this again.")
            client.set_registered_model_alias(name, CHAMPION, candidate)
        return decision


def roll_back(name: str, from_version: str | None = None) -> Decision:
    """Repeating a call changes nothing. To go further back, a call must name the champion as `from_version`."""
    with registry() as client:
        known = aliases(client, name)
        if not (champion := known.get(CHAMPION)):
            raise CaspoError(f"{name} has no {CHAMPION}, so there is nothing to roll back.")
        tags = version_of(client, name, champion).tags
        if (undone := from_version or tags.get(RESTORED_TAG, champion)) != champion:
            if from_version and ROLLED_BACK_TAG not in version_of(client, name, undone).tags:
                raise CaspoError(f"--from {undone}: the {CHAMPION} of {name} is version {champion}. Give that one.")
            reason = f"Version {undone} has been rolled back already. To go further back, add --from {champion}."
            return Decision(name, "unchanged", reason, champion, None, known.get(CANDIDATE))
        if not (former := tags.get(FORMER_TAG)):
            raise CaspoError(
                f"Version {champion} of {name} replaced no earlier {CHAMPION}. Move the alias in MLflow yourself."
            )
        check_weights(version_of(client, name, former))
        # The alias moves last, so that a call that is cut short can be repeated.
        client.set_model_version_tag(name, champion, ROLLED_BACK_TAG, _now())
        client.set_model_version_tag(name, former, RESTORED_TAG, champion)
        client.set_registered_model_alias(name, CHAMPION, former)
        reason = f"It was the champion before version {champion}."
        return Decision(name, "rolled back", reason, former, champion, known.get(CANDIDATE))


def in_words(name: str, decision: Decision) -> str:
    champion = f"version {decision.champion}" if decision.champion else "not set"
    return f"{decision.outcome.capitalize()}. {decision.reason}\nmodels:/{name}@champion is {champion}."
