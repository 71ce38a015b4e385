"""`caspo init` and `caspo doctor`."""

from typing import TYPE_CHECKING, Annotated

import typer

from caspo.cli.options import ModelOption, Overrides, RecipeArgument
from caspo.cli.output import print_table
from caspo.core.errors import CaspoError

if TYPE_CHECKING:
    from caspo.doctor.estimate import Estimate


def init(
    model: ModelOption,
    data: Annotated[str, typer.Option(metavar="FILE", help="Your problems, with their answers.")],
    out: Annotated[str, typer.Option(metavar="FILE", help="It must not exist.")] = "recipe.yaml",
    overrides: Overrides = None,
) -> None:
    """Write a starting recipe for a model and a file of problems, suited to this machine."""
    from caspo.api.starting import write_recipe

    print(write_recipe(model, data, out, overrides))


def _print_estimate(estimate: "Estimate") -> None:
    from caspo.doctor.estimate import Cost

    costs = list(estimate.costs())
    totals = zip(*((each.generated_tokens, each.trained_tokens, each.seconds) for each in costs), strict=True)
    print(
        f"An estimate, not a measurement, for solutions of {estimate.solution:.0f} tokens on {estimate.device.name}. "
        "docs/commands.md has its assumptions."
    )
    print_table(
        ["Stage", "Tokens generated", "Tokens trained on", "Hours"],
        (
            [each.work, f"{each.generated_tokens:,.0f}", f"{each.trained_tokens:,.0f}", f"{each.seconds / 3600:,.2f}"]
            for each in [*costs, Cost("in all", *map(sum, totals))]
        ),
    )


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
    """Check a recipe before GPU hours are spent, print all its settings, and estimate its tokens and hours."""
    from caspo.recipe.load import load_recipe

    load_recipe(recipe, overrides or [])  # a mistake in it is reported before anything slow is imported

    import yaml

    from caspo.doctor.checks import PLUGINS, examine, local_gpus, machine_checks
    from caspo.doctor.estimate import Estimate, device_for
    from caspo.doctor.install import check_install
    from caspo.runs.start import starting_recipe

    loaded = starting_recipe(recipe, overrides or [])
    print(yaml.safe_dump(loaded.model_dump(mode="json"), sort_keys=False, allow_unicode=True, width=116))
    here = not gpu_memory and not namespace
    gpus = local_gpus() if here else []
    examined = examine(loaded, gpu_memory * 2**30 if gpu_memory else min(gpus, default=[None])[0])
    if gpus:
        check_install(examined)
    checks = examined.checks
    if here:
        checks += machine_checks(loaded, gpus, examined.critic_engines)
    if namespace and examined.passed(PLUGINS):  # the critic says what its pods need
        from caspo.cluster.checks import cluster_checks

        checks += cluster_checks(loaded, namespace)
    print_table(
        ["Check", "Result", "Detail"], ([each.name, "ok" if each.ok else "FAILED", each.detail] for each in checks)
    )
    if workload := examined.workload():
        _print_estimate(Estimate(loaded, workload, device_for(loaded, bool(gpus) or not here)))
    if failed := [each.name for each in checks if not each.ok]:
        raise CaspoError(f"{recipe} is not ready to run. Mend: {', '.join(failed)}.")
