"""The components around the stages. Their work is in caspo.cluster.steps."""

from typing import Any

from kfp import dsl

EXECUTOR_INPUT = dsl.PIPELINE_TASK_EXECUTOR_INPUT_PLACEHOLDER


def _step(name: str, *arguments: Any) -> dsl.ContainerSpec:
    return dsl.ContainerSpec(image="core", command=["python", "-m", "caspo.cluster", name, "--"], args=list(arguments))


@dsl.container_component
def preflight(
    run_id: str,
    evaluate_only: bool,
    recipe: str,
    recipe_uri: dsl.OutputPath(str),  # type: ignore[valid-type]
    out_uri: dsl.OutputPath(str),  # type: ignore[valid-type]
    warm_up: dsl.OutputPath(bool),  # type: ignore[valid-type]
    last_round: dsl.OutputPath(int),  # type: ignore[valid-type]
    shard_numbers: dsl.OutputPath(list),  # type: ignore[valid-type]
    engine_gpus: dsl.OutputPath(str),  # type: ignore[valid-type]
    generate_gpus: dsl.OutputPath(str),  # type: ignore[valid-type]
    critic_gpus: dsl.OutputPath(str),  # type: ignore[valid-type]
    train_gpus: dsl.OutputPath(str),  # type: ignore[valid-type]
    model: str = "",
    train_data: str = "",
    benchmarks: str = "",
    critic: str = "",
    rounds: int = 0,
    shards: int = 0,
    gpus: int = 0,
    experiment: str = "",
    register_as: str = "",
    out: str = "",
    overrides: str = "",
) -> dsl.ContainerSpec:
    """Settles the recipe, and fails at once if the cluster, the services, the model or the data will not do."""
    return _step("preflight", EXECUTOR_INPUT)


@dsl.container_component
def report(
    run_id: str, metrics: dsl.Output[dsl.Metrics], summary: dsl.Output[dsl.Markdown], page: dsl.Output[dsl.HTML]
) -> dsl.ContainerSpec:
    """Writes the report, and shows it in the run's page."""
    return _step("report", EXECUTOR_INPUT, summary.path, page.path)


@dsl.container_component
def close(run_id: str) -> dsl.ContainerSpec:
    """Marks an unfinished run as failed in MLflow."""
    return _step("close", run_id)


@dsl.container_component
def promote(name: str, margin: float, rollback: bool) -> dsl.ContainerSpec:
    """Moves the champion alias, or fails with the reason why not."""
    return _step("promote", name, margin, rollback)
