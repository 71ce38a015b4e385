"""A run as the name of a model, which is that of its best round so far."""

import json
from collections.abc import Sequence
from typing import Any

from caspo.core.errors import CaspoError
from caspo.store.artifacts import Artifact, Store
from caspo.store.backend import open_backend


def validations(store: Store, rounds: int) -> list[Artifact]:
    """Of round 0 and those after it, up to the first that has not been validated."""
    found: list[Artifact] = []
    while len(found) <= rounds and (validation := store.find(f"round-{len(found)}/validate")):
        found.append(validation)
    return found


def best_of(validated: Sequence[Artifact]) -> int:
    """The most accurate accepted round; of equals, the one that got there first.

    A validation says whether it `improved` on every round before it. One that does not say may win a tie.
    """
    stats = [each.stats for each in validated]
    contenders = [number for number, each in enumerate(stats) if each["accepted"] and each.get("improved", True)]
    return max(reversed(contenders), key=lambda number: stats[number]["result"]["accuracy"])


def stored_recipe(location: str) -> dict[str, Any] | None:
    """As plain data. None if the folder is not a run's, or is a model's as well."""
    backend = open_backend(location)
    if (data := backend.read("recipe.json")) is None or backend.read("config.json") is not None:
        return None
    try:
        recipe = json.loads(data)
        return recipe if {"model", "rounds", "sft"} <= recipe.keys() else None
    except (ValueError, AttributeError):
        return None


def best_model(location: str, recipe: dict[str, Any]) -> str:
    store = Store(location)
    if not (validated := validations(store, recipe["rounds"])):
        raise CaspoError(f"The run {location} has no best round yet, as none has been validated. Run it first.")
    if number := best_of(validated):
        return store.require(f"round-{number}/train").uri
    return store.require("sft").uri if recipe["sft"]["problems"] else str(recipe["model"])
