"""`caspo submit`."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from caspo.cli.options import Overrides
from caspo.core.errors import CaspoError, require_package

RECIPE_HELP = "A shipped recipe's name, a YAML file or an s3:// URI. By default the installation's."
ENDPOINT_HELP = "The URL of KFP's API. A bearer token comes from KF_PIPELINES_TOKEN."


def _recipe_parameters(recipe: str | None, overrides: list[str]) -> dict[str, Any]:
    """The bucket may be out of reach from here. Any other recipe is checked now, and files travel with the run."""
    from caspo.cluster.resolving import inline
    from caspo.recipe.load import load_recipe, parse_override, shipped_names
    from caspo.recipe.references import named_files

    local = [file for each in overrides for file in named_files(parse_override(each)) if not file.startswith("s3://")]
    if recipe and not recipe.startswith("s3://"):
        loaded = load_recipe(recipe, overrides)
        if local or recipe not in shipped_names():
            return {"recipe": inline(loaded), "overrides": ""}
    if local:
        raise CaspoError(
            f"{local[0]} can travel only with a recipe that is here too. "
            "Give a recipe's file or a shipped name, or upload the code and name it by its s3:// URI."
        )
    return {"overrides": shlex.join(overrides)} | ({"recipe": recipe} if recipe else {})


def submit(
    endpoint: Annotated[str, typer.Option(envvar="KF_PIPELINES_ENDPOINT", help=ENDPOINT_HELP)],
    recipe: Annotated[str | None, typer.Argument(help=RECIPE_HELP)] = None,
    overrides: Overrides = None,
    out: Annotated[str, typer.Option(help="An s3:// prefix. By default one named after the settings.")] = "",
    gpus: Annotated[int, typer.Option(min=0, help="GPUs for each GPU pod. By default as the recipe says.")] = 0,
    nodes: Annotated[int, typer.Option(min=0, help="Pods that train together. By default as the recipe says.")] = 0,
    evaluate: Annotated[bool, typer.Option("--evaluate", help="Evaluate the model without training it.")] = False,
    namespace: Annotated[str | None, typer.Option(help="Your profile, in a multi-user KFP.")] = None,
    experiment: Annotated[str, typer.Option(help="The KFP experiment to list the run under.")] = "caspo",
    service_account: Annotated[str | None, typer.Option(help="For the run's pods. By default KFP's.")] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Wait for the run, and exit 1 unless it succeeds.")] = False,
) -> None:
    """Start a run in Kubeflow Pipelines, and print its id."""
    parameters = _recipe_parameters(recipe, overrides or []) | {"out": out, "gpus": gpus}
    if nodes and evaluate:
        raise CaspoError("--nodes is for training. An evaluation is spread over pods with --set shards=N.")
    if nodes:
        parameters["nodes"] = nodes
    if any(mark in str(parameters["overrides"]) for mark in ("$$", "$(", "{{")):
        raise CaspoError("Kubernetes would rewrite $$, $( or {{ in --set. Put that setting in a recipe file.")

    require_package("kfp_server_api", extra="kubernetes")
    from caspo.cluster.kubeflow import connect

    pipeline = "caspo-evaluate" if evaluate else "caspo-train"
    title = f"{pipeline} {Path(recipe or '').stem}".strip()
    with connect(endpoint, namespace) as kubeflow:
        run_id = kubeflow.start(pipeline, title, parameters, experiment, service_account)
        print(run_id, flush=True)
        if wait:
            print(state := kubeflow.wait(run_id))
            raise typer.Exit(0 if state == "SUCCEEDED" else 1)
