"""From the pipeline's form to one complete recipe, and from that to what each step asks of the cluster."""

import json
import shlex
from dataclasses import dataclass
from typing import Any

import yaml

from caspo.cluster.site import Site
from caspo.core.errors import CaspoError
from caspo.critics.critic import critic_of
from caspo.models.folders import located, model_card
from caspo.recipe.code import packed, unpacked
from caspo.recipe.engine import EngineSettings
from caspo.recipe.load import build_recipe, load_recipe, merge
from caspo.recipe.schema import Recipe
from caspo.runs.naming import deciding_settings
from caspo.runs.start import trained_with
from caspo.store.manifest import digest_of

MAX_ROUNDS = 6  # a KFP loop cannot wait for its previous turn, so the pipeline spells out this many
_KEYS = {
    "model": "model",
    "train_data": "data.train",
    "benchmarks": "data.test",
    "critic": "critic.kind",
    "rounds": "rounds",
    "shards": "shards",
    "experiment": "tracking.experiment",
    "register_as": "tracking.register_as",
}


@dataclass(frozen=True)
class Form:
    """An empty or zero field keeps what the recipe says."""

    recipe: str
    model: str = ""
    train_data: str = ""
    benchmarks: str = ""
    critic: str = ""
    rounds: int = 0
    shards: int = 0
    gpus: int = 0
    experiment: str = ""
    register_as: str = ""
    out: str = ""
    overrides: str = ""

    def settings(self) -> list[str]:
        words = shlex.shlex(self.overrides, posix=True)
        # A backslash is LaTeX here, not an escape.
        words.whitespace_split, words.escape, words.commenters = True, "", ""
        try:
            overrides = list(words)
        except ValueError:
            raise CaspoError(f"overrides has a quotation mark that is never closed: {self.overrides}") from None
        fields = {key: str(getattr(self, name) or "").strip() for name, key in _KEYS.items()}
        return [f"{key}={value}" for key, value in fields.items() if value] + overrides


def inline(recipe: Recipe) -> str:
    """A recipe as the form's `recipe` field, safe from Kubernetes' `$` and Argo's `{{` substitutions."""
    values = packed(recipe.model_dump(mode="json", exclude_defaults=True))
    return (
        json.dumps(values, ensure_ascii=False, separators=(",", ":")).replace("$", r"\u0024").replace("{{", r"{\u007b")
    )


def recipe_file(recipe: Recipe) -> bytes:
    return yaml.safe_dump(packed(recipe.model_dump(mode="json")), sort_keys=False).encode()


def _spread(key: str, engine: EngineSettings, gpus: int) -> str:
    if gpus < 0 or gpus % engine.tensor_parallel:
        raise CaspoError(
            f"gpus is {gpus}. Give a multiple of {key}.tensor_parallel, which is {engine.tensor_parallel}."
        )
    return f"{key}.data_parallel={gpus // engine.tensor_parallel}"


def _on_gpus(recipe: Recipe, gpus: int) -> list[str]:
    settings = [_spread("engine", recipe.engine, gpus), f"train.ranks={gpus}"]
    if (own := critic_of(recipe).own_model()) and own.engine_key:
        settings.append(_spread(own.engine_key, own.engine, gpus))
    if gpus > 1 and not recipe.train.zero:
        settings.append("train.zero=3")
    return settings


def _named_in(form: Form, of_model: dict[str, Any]) -> Recipe:
    """The form's recipe, without the other fields, but for a method, which needs the recipe's own layers."""
    source, method = form.recipe.strip(), [each for each in form.settings() if each.startswith("method=")]
    if not source.startswith("{"):
        return load_recipe(source, method, of_model)
    try:
        return build_recipe(merge(of_model, unpacked(json.loads(source))), [], "The recipe")
    except json.JSONDecodeError as error:
        raise CaspoError(f"The recipe is not valid JSON ({error}). Give a shipped name or an s3:// URI.") from None


def resolve(form: Form, evaluate_only: bool = False) -> Recipe:
    """The overrides win over the other fields, and those over the recipe."""
    base, settings = _named_in(form, {}), form.settings()
    recipe = build_recipe(base.model_dump(mode="json"), settings, "The run's parameters")
    of_model = trained_with(recipe.model)
    values = _named_in(form, of_model).model_dump(mode="json")
    if recipe.model != base.model:
        values = merge(values, of_model)
    values["tracking"]["register_as"] = base.tracking.register_as or base.name
    if form.gpus:
        settings = _on_gpus(recipe, form.gpus) + settings
    if (place := located(recipe.model)) != recipe.model:
        # An alias, or another run's best round, can change while the run lasts.
        settings.append(f"model={place}")
    if evaluate_only:
        values = merge(values, model_card(recipe.model))
        if base.data.rule:  # the model's own rule cannot name a checker
            values = merge(values, {"data": {"rule": base.data.rule}})
        settings += ["rounds=0", "sft.problems=0", "tracking.register_as=null"]
    recipe = build_recipe(values, settings, "The run's parameters")
    if recipe.rounds > MAX_ROUNDS:
        raise CaspoError(f"rounds is {recipe.rounds}, and the pipeline holds {MAX_ROUNDS}. Go on from its best model.")
    return recipe


def out_of(form: Form, recipe: Recipe, site: Site) -> str:
    """By default the same settings lead to the same place, so that submitting them again resumes."""
    out = form.out.strip() or f"{site.store}/runs/{recipe.name}-{digest_of(deciding_settings(recipe))[:10]}"
    if not out.startswith("s3://"):
        raise CaspoError(f"out is {out!r}, but pods share no folders. Give an s3:// prefix, or leave it empty.")
    return out.rstrip("/")


def _engine_gpus(engine: EngineSettings) -> int:
    return 0 if engine.url or engine.device == "cpu" else engine.tensor_parallel * engine.data_parallel


def gpus_per_pod(recipe: Recipe) -> dict[str, int]:
    of_critic = critic_of(recipe).engines() if recipe.critic_kind else []
    return {
        "engine": _engine_gpus(recipe.engine),
        "generate": 0 if recipe.online else _engine_gpus(recipe.engine),
        "critic": max(map(_engine_gpus, of_critic), default=0),
        "train": 0 if recipe.train.device == "cpu" else recipe.train.ranks,
    }


def task_inputs(recipe: Recipe, recipe_uri: str, out_uri: str) -> dict[str, Any]:
    """What the preflight hands to the tasks after it."""
    return {
        "recipe_uri": recipe_uri,
        "out_uri": out_uri,
        "warm_up": bool(recipe.sft.problems),
        "last_round": recipe.rounds,
        # As text: KFP's driver makes text of a loop's items, and reads a numeric GPU count as no GPUs at all.
        "shard_numbers": [str(shard) for shard in range(recipe.shards)],
        **{f"{role}_gpus": str(count) for role, count in gpus_per_pod(recipe).items()},
    }
