"""A study's runs. Each has a folder of its own, and copies what another has made from the same settings and inputs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

from caspo.core.errors import CaspoError
from caspo.core.progress import say
from caspo.recipe.load import Override
from caspo.recipe.schema import Recipe
from caspo.runs.run import RECIPE_FILE, Run
from caspo.runs.start import starting_recipe
from caspo.stages.sequence import run_all
from caspo.store.artifacts import Store
from caspo.store.manifest import digest_of

LONGEST_NAME = 100


@dataclass(frozen=True)
class Arm:
    """One recipe of a study, with a run for each seed."""

    label: str
    runs: list[Run]


def _folder(recipe: Recipe, own: list[str]) -> str:
    name = quote("_".join([recipe.name, *own]), safe="=,@")
    return name if len(name) <= LONGEST_NAME else f"{recipe.name}_{digest_of(own)[:12]}"


def _sets_the_seed(override: Override) -> bool:
    return override.startswith("seed=") if isinstance(override, str) else "seed" in override


def _arm(entry: str, seeds: Sequence[int], overrides: Sequence[Override], study: Store) -> Arm:
    source, *own = re.split(r"\s+(?=[a-z_.]+=)", entry.strip())
    if seeds and any(map(_sets_the_seed, [*overrides, *own])):
        raise CaspoError("Give the seeds with --seed or with seed=, not with both.")
    by_seed = [[f"seed={seed}"] for seed in dict.fromkeys(seeds)] or [[]]
    recipes = [starting_recipe(source, [*overrides, *own, *seed]) for seed in by_seed]
    runs = [Run(each, Store(study.backend.uri(f"{_folder(each, own)}/seed-{each.seed}"))) for each in recipes]
    return Arm(" ".join([recipes[0].name, *own]), runs)


def plan(entries: Sequence[str], seeds: Sequence[int], overrides: Sequence[Override], study: Store) -> list[Arm]:
    """An entry is a recipe, then any KEY=VALUE of its own. Every recipe is checked before any work is done."""
    arms = [_arm(entry, seeds, overrides, study) for entry in entries]
    labels = [arm.label for arm in arms]
    if repeated := next((label for label in labels if labels.count(label) > 1), None):
        raise CaspoError(f"Two recipes of the study are called {repeated!r}. Remove one, or give it another name.")
    return arms


def _begun(study: Store) -> list[Store]:
    keys = (key for key in study.backend.keys("") if re.fullmatch(rf"[^/]+/seed-\d+/{RECIPE_FILE}", key))
    return [Store(study.backend.uri(key.removesuffix(f"/{RECIPE_FILE}"))) for key in keys]


def run_study(arms: list[Arm], study: Store, validation_only: bool) -> None:
    """Seed by seed, so that a study that is cut short has compared every recipe on its first seeds."""
    for runs in zip(*(arm.runs for arm in arms), strict=True):
        for arm, run in zip(arms, runs, strict=True):
            say(f"study: {arm.label}, seed {run.recipe.seed}")
            run_all(Run(run.recipe, Store(run.uri, _begun(study))), validation_only)
