"""`caspo submit`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from caspo.cli.options import Overrides
from caspo.core.errors import CaspoError, require_package

RECIPE_HELP = "A shipped recipe's name, a YAML file or an s3:// URI. By default the installation's."
ENDPOINT_HELP = "The URL of KFP's API. A bearer token comes from KF_PIPELINES_TOKEN."


def submit(
    endpoint: Annotated[str, typer.Option(envvar="KF_PIPELINES_ENDPOINT", help=ENDPOINT_HELP)],
    recipe: Annotated[str | None, typer.Argument(help=RECIPE_HELP)] = None,
    overrides: Overrides = None,
    out: Annotated[str, typer.Option(help="An s3:// prefix. By default one named after the settings.")] = "",
    gpus: Annotated[int, typer.Option(min=0, help="GPUs for each GPU pod. By default as the recipe says.")] = 0,
    evaluate: Annotated[bool, typer.Option("--evaluate", help="Evaluate the model without training it.")] = False,
    namespace: Annotated[str | None, typer.Option(help="Your profile, in a multi-user KFP.")] = None,
    experiment: Annotated[str, typer.Option(help="The KFP experiment to list the run under.")] = "caspo",
    service_account: Annotated[str | None, typer.Option(help="For the run's pods. By default KFP's.")] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Wait for the run, and exit 1 unless it succeeds.")] = False,
) -> None:
    """Start a run in Kubeflow Pipelines, and print its id."""
    from caspo.cluster.plan import inline
    from caspo.recipe.load import load_recipe, shipped_names

    parameters = {"overrides": shlex.join(overrides or []), "out": out, "gpus": gpus}
    if recipe:
        parameters["recipe"] = recipe
    # The bucket may be out of reach from here. Any other recipe is checked now, and a file travels with the run.
    if recipe and not recipe.startswith("s3://"):
        loaded = load_recipe(recipe, overrides or [])
        if recipe not in shipped_names():
            parameters |= {"recipe": inline(loaded), "overrides": ""}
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
