"""The recipe that a run starts with, once its model has been looked up."""

from collections.abc import Sequence
from typing import Any

from caspo.models.folders import model_card, pinned
from caspo.recipe.load import Override, Source, load_recipe
from caspo.recipe.schema import Recipe


def trained_with(model: str) -> dict[str, Any]:
    """The settings that a model trained by CASPO expects. Not its search threshold, which each round fits anew."""
    return {key: value for key, value in model_card(model).items() if key not in ("search", "evaluate", "data")}


def starting_recipe(source: Source, overrides: Sequence[Override]) -> Recipe:
    """As `load_recipe`, with the model's own settings, and the model that an alias or a run stands for."""
    model = pinned(load_recipe(source, overrides).model)
    return load_recipe(source, overrides, trained_with(model)).model_copy(update={"model": model})
