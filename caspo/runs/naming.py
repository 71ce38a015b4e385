"""Names a run's folder where `--out` does not. Settings that change no result change no name."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from caspo.core.dotted import flatten
from caspo.core.errors import CaspoError
from caspo.recipe.load import Override, Source
from caspo.recipe.schema import Recipe
from caspo.runs.start import starting_recipe
from caspo.store.manifest import digest_of

_OF_AN_ENGINE = ("url", "device", "tensor_parallel", "data_parallel", "max_in_flight", "memory_fraction")
_OF_TRAINING = ("pack_tokens", "gradient_checkpointing", "checkpoint_minutes")
_OF_TRAINING_HARDWARE = ("device", "ranks", "nodes", "zero", "offload")
# These say where results are reported, or on what and how fast they are computed. No stage's fingerprint has them.
INCIDENTAL = (
    "tracking",
    "data.checker_seconds",
    *(f"train.{key}" for key in _OF_TRAINING + _OF_TRAINING_HARDWARE),
    *(f"{engine}.{key}" for engine in ("engine", "critic.judge.engine") for key in _OF_AN_ENGINE),
    *(f"critic.judge.{key}" for key in ("api_key_env", "concurrency", "retries")),
)


def is_incidental(key: str) -> bool:
    return any(f"{key}.".startswith(f"{each}.") for each in INCIDENTAL)


def deciding_settings(recipe: Recipe) -> dict[str, Any]:
    return {key: value for key, value in flatten(recipe.model_dump(mode="json")).items() if not is_incidental(key)}


def _spelled(override: Override) -> str:
    """As `--set` would have it, so that the API and the command line find each other's runs."""
    if isinstance(override, str):
        return override
    return " ".join(f"{key}={_text(value)}" for key, value in flatten(override).items())


def _text(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(map(_text, value))
    return value if isinstance(value, str) else json.dumps(value, default=str)


def default_folder(source: Source, overrides: Sequence[Override]) -> str:
    """runs/NAME, with a suffix for the overrides that can change a result."""
    recipe = starting_recipe(source, overrides)
    if isinstance(source, dict):  # which has no file's name to tell it from others
        return f"runs/{recipe.name}-{digest_of(deciding_settings(recipe))[:6]}"

    def folder(named_after: Sequence[Override]) -> str:
        suffix = f"-{digest_of(sorted(map(_spelled, named_after)))[:6]}" if named_after else ""
        return f"runs/{recipe.name}{suffix}"

    if Path(folder(overrides)).is_dir():  # a stored run may be named after all of its overrides
        return folder(overrides)
    deciding = [each for each in overrides if not is_incidental(_spelled(each).partition("=")[0].strip())]
    for override in list(deciding):
        others = list(deciding)
        others.remove(override)
        with suppress(CaspoError):  # the recipe is not valid without it
            if deciding_settings(starting_recipe(source, others)) == deciding_settings(recipe):
                deciding = others
    return folder(deciding)
