"""A pipeline's first task: settles the recipe, checks everything, and writes the plan for the tasks after it."""

from caspo.cluster import resolving
from caspo.cluster.checks import attempt, check_installation, pods_for, require
from caspo.cluster.form import RunForm, TrainingForm
from caspo.cluster.kube import Kube
from caspo.cluster.plan import Plan, notes_of
from caspo.cluster.sentinel import holding
from caspo.cluster.site import Site
from caspo.cluster.steps import gpus_per_pod, needed_stages
from caspo.core.progress import say
from caspo.doctor.checks import Check, recipe_checks
from caspo.inference.strategies.strategy import check_strategies
from caspo.models.folders import check_has_weights
from caspo.recipe.schema import Recipe
from caspo.stages.model_checks import check_policy
from caspo.stages.scoring import tested_problems


def _weights(recipe: Recipe) -> str:
    check_has_weights(recipe.model)
    return f"{recipe.model} has them"


def _evaluation_checks(recipe: Recipe) -> list[Check]:
    def data() -> str:
        return ", ".join(f"{len(problems)} {name}" for name, problems in tested_problems(recipe).items())

    def model() -> str:
        check_strategies(recipe)
        check_policy(recipe)
        return f"{recipe.model} can answer by {', '.join(recipe.evaluate.strategies)}"

    return [attempt("data", data), attempt("model", model)]


def preflight(kube: Kube, site: Site, run_id: str, form: RunForm) -> None:
    evaluated = None
    if isinstance(form, TrainingForm):
        recipe = resolving.training_recipe(form)
    else:
        recipe, evaluated = resolving.evaluation_recipe(form)
    check_installation(site, recipe, resolving.given_out(form) or site.store, kube.namespace)
    require(_evaluation_checks(recipe) if evaluated else recipe_checks(recipe))
    require([attempt("weights", lambda: _weights(recipe))])
    if isinstance(form, TrainingForm):
        out = resolving.training_out(form, recipe, site)
    else:
        out = resolving.evaluation_out(form, recipe, str(evaluated), site)
    steps = needed_stages(recipe)
    plan = Plan(
        run_id=run_id,
        notes=notes_of(site.store, run_id),
        out=out,
        evaluated=evaluated,
        pods=pods_for(steps, recipe, site, kube.namespace),
        gpus={step.stage: gpus_per_pod(step, recipe) for step in steps},
        kfp_page=f"{site.kfp_url}/#/runs/details/{run_id}",
        mlflow_url=site.mlflow_url,
    )
    plan.save(recipe)
    with holding(kube, site, plan):
        say(f"The run is in {out}")
