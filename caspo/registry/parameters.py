"""What an MLmodel file, and a request to the model, may ask for. Neither may name code."""

import json
from collections.abc import Mapping
from typing import Any

from caspo.core.errors import CaspoError
from caspo.core.plugins import names_code
from caspo.models.settings import OWN_SETTINGS
from caspo.recipe.engine import EngineSettings

# The `params` of `predict`, besides `strategy`, and the settings that they change.
BUDGETS = {"max_tokens": "evaluate.max_tokens", "samples": "evaluate.samples", "paths": "search.paths"}
# MLflow passes on only the params that a signature declares, and fills in its defaults, which here mean "as loaded".
_DECLARED = [("strategy", "string", ""), *((name, "long", 0) for name in BUDGETS)]
SIGNATURE = {
    "params": json.dumps(
        [{"name": name, "type": kind, "default": zero, "shape": None} for name, kind, zero in _DECLARED]
    )
}
# An engine's `options` can name code, and its `url` would send the questions elsewhere.
_IN_A_FILE = (
    *OWN_SETTINGS,
    "seed",
    *(f"evaluate.{name}" for name in ("samples", "temperature", "top_p", "window")),
    *(f"engine.{name}" for name in EngineSettings.model_fields if name not in ("options", "url")),
)


def _built_in(strategy: object, where: str) -> str:
    if not isinstance(strategy, str) or names_code(strategy):
        raise CaspoError(f"{where} may name only a built-in strategy, and {strategy!r} is not one.")
    return strategy


def check_stored_config(config: Mapping[str, Any]) -> None:
    _built_in(config.get("strategy", ""), "An MLmodel file")
    for override in config.get("overrides", []):
        key = override.partition("=")[0].strip() if isinstance(override, str) else repr(override)
        if not isinstance(override, str) or not any(f"{key}.".startswith(f"{each}.") for each in _IN_A_FILE):
            raise CaspoError(
                f"An MLmodel file may not set {key}. Remove it there, and give it in `model_config` when loading."
            )


def requested(params: Mapping[str, Any]) -> tuple[str, list[str]]:
    """A request's strategy, which is empty if it names none, and its overrides."""
    if unknown := params.keys() - {"strategy", *BUDGETS}:
        raise CaspoError(f"There is no param {min(unknown)!r}. The params are: strategy, {', '.join(BUDGETS)}.")
    overrides = [f"{setting}={params[name]}" for name, setting in BUDGETS.items() if params.get(name)]
    return _built_in(params.get("strategy") or "", "A request"), overrides
