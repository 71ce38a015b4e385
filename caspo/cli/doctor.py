"""`caspo doctor`."""

from typing import Annotated

import typer

from caspo.cli.options import Overrides, RecipeArgument
from caspo.cli.output import print_table
from caspo.core.errors import CaspoError


def doctor(
    recipe: RecipeArgument = "demo",
    overrides: Overrides = None,
    gpu_memory: Annotated[
        float | None, typer.Option(min=1, help="Check against GPUs of this many GiB, not this machine's.")
    ] = None,
    namespace: Annotated[
        str | None, typer.Option(help="Check the installation in this Kubernetes namespace too.")
    ] = None,
) -> None:
    """Check a recipe before GPU hours are spent: model access, data, context lengths and memory."""
    from caspo.recipe.load import load_recipe

    load_recipe(recipe, overrides or [])  # a mistake in it is reported before anything slow is imported

    from caspo.doctor.checks import local_gpus, machine_checks, recipe_checks
    from caspo.runs.start import starting_recipe

    loaded = starting_recipe(recipe, overrides or [])
    here = not gpu_memory and not namespace
    gpus = local_gpus() if here else []
    checks = recipe_checks(loaded, gpu_memory * 2**30 if gpu_memory else min(gpus, default=[None])[0])
    if here:
        checks += machine_checks(loaded, gpus)
    if namespace:
        from caspo.cluster.preflight import cluster_checks

        checks += cluster_checks(loaded, namespace)
    print_table(
        ["Check", "Result", "Detail"], ([each.name, "ok" if each.ok else "FAILED", each.detail] for each in checks)
    )
    if failed := [each.name for each in checks if not each.ok]:
        raise CaspoError(f"{recipe} is not ready to run. Mend: {', '.join(failed)}.")
