"""Refuses a model that could not answer or be trained, from its configuration alone.

Where transformers is not installed, as in a cluster's preflight, only what config.json itself shows is checked.
"""

from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

from caspo.core.errors import CaspoError
from caspo.critics.critic import critic_of
from caspo.engines.factory import engine_kind
from caspo.models.architecture import require_causal, require_trainable
from caspo.models.codec import model_config
from caspo.models.folders import model_folder
from caspo.recipe import automatic
from caspo.recipe.engine import EngineSettings
from caspo.recipe.schema import Recipe


def _skeleton(folder: Path) -> Any:
    if not (find_spec("torch") and find_spec("transformers")):
        return None
    from caspo.models.loading import skeleton

    return skeleton(folder)


def _check_answering(folder: Path, engine: EngineSettings, role: Literal["policy", "judge"]) -> None:
    """SGLang and vLLM load models and quantisations that transformers does not, and say so as they start."""
    if engine_kind(engine, role) == "transformers":
        require_causal(folder)
        _skeleton(folder)


def _check_training(folder: Path, recipe: Recipe) -> None:
    require_trainable(folder)
    if (model := _skeleton(folder)) is None:
        return
    if recipe.train.gradient_checkpointing is True and not model.supports_gradient_checkpointing:
        raise CaspoError(
            f"{type(model).__name__} has no gradient checkpointing. Turn train.gradient_checkpointing off."
        )
    config = model_config(folder)
    automatic.lora(recipe.train, config)
    for stage, wanted in ((recipe.train, recipe.rounds), (recipe.sft, recipe.sft.problems)):
        if wanted:
            automatic.learning_rate(stage.learning_rate, recipe.train, config)


def check_policy(recipe: Recipe) -> None:
    folder = model_folder(recipe.model, weights=False)
    if recipe.rounds or recipe.sft.problems:
        _check_training(folder, recipe)
    else:
        _check_answering(folder, recipe.engine, "policy")


def check_judge(recipe: Recipe) -> None:
    """A critic's model that an engine runs."""
    if recipe.critic_kind and (own := critic_of(recipe).own_model()) and own.engine_key:
        _check_answering(model_folder(own.name, weights=False), own.engine, "judge")
