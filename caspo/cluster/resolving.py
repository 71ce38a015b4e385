"""From a pipeline's form to one complete recipe, and the place of its results."""

import json
import re
from contextlib import suppress
from typing import Any

from caspo.cluster.form import RunForm, TrainingForm, as_parameter
from caspo.cluster.site import Site
from caspo.core.errors import CaspoError
from caspo.critics.critic import critic_of
from caspo.data.contents import contents_digest
from caspo.models.folders import located, model_card, model_identity, pinned
from caspo.recipe.code import packed, unpacked
from caspo.recipe.engine import EngineSettings
from caspo.recipe.load import build_recipe, load_recipe, merge, parse_override
from caspo.recipe.schema import Recipe
from caspo.runs.naming import deciding_settings
from caspo.runs.ownership import check_evaluation_files, check_own_files
from caspo.runs.run import Run
from caspo.runs.start import trained_with
from caspo.stages.scoring import answer_tests, prepare_tests
from caspo.stages.sequence import has_work, learn
from caspo.store.artifacts import OtherSettingsError, Store
from caspo.store.manifest import digest_of

_WHERE = "The run's parameters"


def inline(recipe: Recipe) -> str:
    """A recipe as the form's `recipe` field."""
    return as_parameter(packed(recipe.model_dump(mode="json", exclude_defaults=True)))


def _spread(key: str, engine: EngineSettings, gpus: int) -> str:
    if gpus < 0 or gpus % engine.tensor_parallel:
        raise CaspoError(
            f"gpus is {gpus}. Give a multiple of {key}.tensor_parallel, which is {engine.tensor_parallel}."
        )
    return f"{key}.data_parallel={gpus // engine.tensor_parallel}"


def _on_hardware(recipe: Recipe, gpus: int, nodes: int) -> list[str]:
    settings, train = [], recipe.train
    if gpus:
        settings.append(_spread("engine", recipe.engine, gpus))
        if (own := critic_of(recipe).own_model()) and own.engine_key:
            settings.append(_spread(own.engine_key, own.engine, gpus))
    if nodes < 0:
        raise CaspoError(f"nodes is {nodes}. Give 1 or more, or 0 for the recipe's.")
    nodes = nodes or train.nodes
    ranks = nodes * (gpus or train.ranks // train.nodes)
    settings += [f"train.ranks={ranks}", f"train.nodes={nodes}"]
    if ranks > 1 and train.zero == 0:
        settings.append("train.zero=auto")
    return settings


def _named_in(form: RunForm, of_model: dict[str, Any]) -> Recipe:
    """The form's recipe, without the other fields, but for a method, which needs the recipe's own layers."""
    source, method = form.recipe.strip(), [each for each in form.settings() if each.startswith("method=")]
    if not source.startswith("{"):
        return load_recipe(source, method, of_model)
    try:
        return build_recipe(merge(of_model, unpacked(json.loads(source))), [], "The recipe")
    except json.JSONDecodeError as error:
        raise CaspoError(f"The recipe is not valid JSON ({error}). Give a shipped name or an s3:// URI.") from None


def _settled(values: dict[str, Any], form: RunForm, nodes: int = 0) -> Recipe:
    """The overrides win over the other fields, and those over the recipe's `values`."""
    recipe = build_recipe(values, form.settings(), _WHERE)
    # An alias, or another run's best round, can change while the run lasts.
    settings = [*_on_hardware(recipe, form.gpus, nodes), *form.settings(), f"model={located(recipe.model)}"]
    return build_recipe(values, settings, _WHERE)


def training_recipe(form: TrainingForm) -> Recipe:
    base = _named_in(form, {})
    model = build_recipe(base.model_dump(mode="json"), form.settings(), _WHERE).model
    of_model = trained_with(model)
    values = _named_in(form, of_model).model_dump(mode="json")
    if model != base.model:
        values = merge(values, of_model)
    values["tracking"]["register_as"] = base.tracking.register_as or base.name
    return _settled(values, form, form.nodes)


def evaluation_recipe(form: RunForm) -> tuple[Recipe, str]:
    """And what to call its model. Without a recipe, the settings are those of `caspo evaluate`."""
    given: dict[str, Any] = {}
    for setting in form.settings():
        given = merge(given, parse_override(setting))
    names_tests = bool(given.get("data", {}).get("test"))
    values: dict[str, Any] = {"evaluate": {"strategies": ["greedy"]}}
    if form.recipe.strip():
        values = _named_in(form, {}).model_dump(mode="json")
    elif "model" not in given or not names_tests:
        raise CaspoError("Give a model, and its test sets in benchmarks. Or give a recipe that names them.")
    model = build_recipe(values, form.settings(), _WHERE).model
    own_rule = values.get("data", {}).get("rule")  # which may name a checker, as the model's cannot
    values = merge(values, model_card(model, from_the_hub=True))
    values = merge(values, {"rounds": 0, "sft": {"problems": 0}, "tracking": {"register_as": None}})
    if own_rule:
        values = merge(values, {"data": {"rule": own_rule}})
    if names_tests:  # the recipe's limit is for its own test sets
        values = merge(values, {"data": {"test_limit": None}})
    is_alias = model.startswith("models:/") and "@" in model
    return _settled(values, form), f"{model} (version {pinned(model).rpartition('/')[2]})" if is_alias else model


def given_out(form: RunForm) -> str:
    if (out := form.out.strip()) and not out.startswith("s3://"):
        raise CaspoError(f"out is {out!r}, but pods share no folders. Give an s3:// prefix, or leave it empty.")
    return out.rstrip("/")


def _inputs_digest(recipe: Recipe) -> str:
    return digest_of([contents_digest(recipe.data), model_identity(recipe.model)])[:8]


def _check_trainable_in(out: str, recipe: Recipe) -> str:
    untracked = recipe.model_copy(update={"tracking": recipe.tracking.model_copy(update={"enabled": False})})
    run = Run(untracked, Store(out))
    check_own_files(run)
    has_work(run, learn)
    return out


def training_out(form: TrainingForm, recipe: Recipe, site: Site) -> str:
    """The same settings lead to the same place, and so resume, unless the data or the model has changed since."""
    if out := given_out(form):
        return _check_trainable_in(out, recipe)
    out = f"{site.store}/runs/{recipe.name}-{digest_of(deciding_settings(recipe))[:10]}"
    with suppress(OtherSettingsError):
        return _check_trainable_in(out, recipe)
    return _check_trainable_in(f"{out}-{_inputs_digest(recipe)}", recipe)


def evaluation_out(form: RunForm, recipe: Recipe, model_name: str, site: Site) -> str:
    name = re.sub(r"[^A-Za-z0-9.]+", "-", model_name.removeprefix("models:/"))[-60:].strip("-.")
    digest = digest_of([deciding_settings(recipe), _inputs_digest(recipe)])[:10]
    run = Run(recipe, Store(out := given_out(form) or f"{site.store}/evaluations/{name}-{digest}"))
    check_evaluation_files(run.store)
    if not has_work(run, prepare_tests):
        has_work(run, answer_tests)
    return out
