"""The three pipelines. Each is one flat chain: KFP's page breaks on loops and conditions, and each costs a pod."""

from dataclasses import dataclass
from typing import Any

from kfp import dsl
from pydantic import BaseModel

from caspo.cluster import steps
from caspo.cluster.form import PromotionForm, RunForm, TrainingForm
from caspo.cluster.site import Site
from caspo.recipe.load import load_recipe, shipped_names
from caspo.recipe.schema import Recipe
from components import tasks
from components.forms import help_of, parameters_of, taking
from components.placement import place

RUN_ID = dsl.PIPELINE_JOB_ID_PLACEHOLDER


@dataclass(frozen=True)
class Pipeline:
    name: str
    description: str
    fields: str  # the help for its form
    graph: Any


def _pipeline(name: str, description: str, form: type[BaseModel], draw: Any, **defaults: Any) -> Pipeline:
    """`draw` is given the form's fields by name."""

    def graph(*values: Any) -> None:
        draw(dict(zip(form.model_fields, values, strict=True)))

    drawn = dsl.pipeline(taking(graph, parameters_of(form, **defaults)), name=name, description=description)
    return Pipeline(name, description, help_of(form), drawn)


def _chain(
    name: str, description: str, form: type[RunForm], stages: list[str], site: Site, **defaults: Any
) -> Pipeline:
    def draw(fields: dict[str, Any]) -> None:
        last = place(tasks.preflight_of(name, form)(run_id=RUN_ID, **fields), site, "core", is_first=True)
        for stage in stages:
            component = tasks.report if stage == "report" else tasks.watcher_of(stage)
            last = place(component(run_id=RUN_ID), site).after(last)

    return _pipeline(name, f"{description} An empty or zero field keeps the recipe's value.", form, draw, **defaults)


def _rounds_to_draw(site: Site) -> int:
    """A recipe on S3 is out of reach here."""
    if site.rounds_drawn:
        return site.rounds_drawn
    return load_recipe(site.recipe).rounds if site.recipe in shipped_names() else Recipe.model_fields["rounds"].default


def training(site: Site) -> Pipeline:
    site = site.model_copy(update={"rounds_drawn": _rounds_to_draw(site)})
    drawn = [*steps.OPENING, *steps.of_rounds(1, site.rounds_drawn), steps.LATER_ROUNDS, *steps.CLOSING]
    description = "Trains a model with CASPO, evaluates it and registers it."
    return _chain("caspo-train", description, TrainingForm, list(map(str, drawn)), site, recipe=site.recipe)


def evaluation(site: Site) -> Pipeline:
    description = "Scores a model on benchmarks. It needs no recipe."
    return _chain("caspo-evaluate", description, RunForm, list(map(str, steps.OF_AN_EVALUATION)), site)


def promotion(site: Site) -> Pipeline:
    def draw(fields: dict[str, Any]) -> None:
        decided = place(tasks.decide(**fields), site, "core")
        place(tasks.outcome(refusal=decided.outputs["refusal"]), site)

    description = (
        "Makes a model's candidate its champion, if it beats its base and is no worse. A refusal fails the run."
    )
    return _pipeline("caspo-promote", description, PromotionForm, draw)
