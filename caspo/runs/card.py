"""Writes two files beside a trained model: caspo.json, with the settings to answer with, and README.md.

Neither is in the model's manifest, nor counts towards its identity.
"""

import json

from caspo.models.folders import CARD, README
from caspo.models.settings import own_settings
from caspo.recipe.schema import Recipe
from caspo.runs.history import Round
from caspo.runs.publishing import MARK, model_readme
from caspo.runs.run import Run
from caspo.store.manifest import FORMAT


def write_card(run: Run, round_: Round, recipe: Recipe, evaluated: bool = False) -> None:
    """A card is replaced when its round has been validated anew, or `evaluated` with these settings.

    Not sooner: the model may be in use, and `evaluate` may yet refuse search settings that have changed.
    """
    if not (model := run.model_artifact(round_.number)):
        return
    key, validation = f"{model.prefix}/{CARD}", round_.validation.manifest.digest
    settings = own_settings(recipe.model_dump(mode="json"))
    card = {"format": FORMAT, "validation": validation, "settings": settings}
    old = json.loads(run.store.backend.read(key) or b"{}")
    outdated = old != card and (evaluated or not old or old.get("validation", validation) != validation)
    if outdated:
        run.store.backend.write(key, json.dumps(card, indent=1).encode())
    readme = run.store.backend.read(f"{model.prefix}/{README}")
    if readme is None or (outdated and MARK.encode() in readme):
        run.store.backend.write(f"{model.prefix}/{README}", model_readme(run, round_).encode())
