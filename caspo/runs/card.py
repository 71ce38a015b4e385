"""Writes caspo.json beside a trained model: the settings and the fitted threshold to answer with."""

import json

from caspo.models.folders import CARD
from caspo.recipe.schema import Recipe
from caspo.runs.history import Round
from caspo.runs.run import Run
from caspo.store.manifest import FORMAT


def write_card(run: Run, round_: Round, recipe: Recipe, evaluated: bool = False) -> None:
    """A card is replaced when its round has been validated anew, or `evaluated` with these settings.

    Not sooner: the model may be in use, and `evaluate` may yet refuse search settings that have changed.
    """
    if not (model := run.model_artifact(round_.number)):
        return
    key, validation = f"{model.prefix}/{CARD}", round_.validation.manifest.digest
    kept = {"prompt": True, "steps": True, "confidence": True, "search": True, "evaluate": {"max_tokens"}}
    settings = recipe.model_dump(mode="json", include=kept)  # type: ignore[arg-type]
    if recipe.system:
        settings["system"] = recipe.system
    if recipe.data.rule:
        settings["data"] = {"rule": recipe.data.rule_name}
    card = {"format": FORMAT, "validation": validation, "settings": settings}
    old = json.loads(run.store.backend.read(key) or b"{}")
    if old != card and (evaluated or not old or old.get("validation", validation) != validation):
        run.store.backend.write(key, json.dumps(card, indent=1).encode())
