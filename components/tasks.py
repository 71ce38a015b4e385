"""The pipelines' components. They run in the core image, and their work is in caspo.cluster."""

from typing import Any

from kfp import dsl

from caspo.cluster.form import PromotionForm, RunForm
from components.forms import parameters_of, taking

EXECUTOR_INPUT = dsl.PIPELINE_TASK_EXECUTOR_INPUT_PLACEHOLDER


def _command(name: str, *arguments: Any) -> dsl.ContainerSpec:
    return dsl.ContainerSpec(image="core", command=["python", "-m", "caspo.cluster", name, "--"], args=list(arguments))


def preflight_of(pipeline: str, form: type[RunForm]) -> Any:
    def preflight(run_id: str, *_fields: Any) -> dsl.ContainerSpec:
        """Settles the recipe, and fails at once if the cluster, the services, the model or the data will not do."""
        return _command("preflight", pipeline, EXECUTOR_INPUT)

    return dsl.container_component(taking(preflight, parameters_of(form)))


def watcher_of(name: str) -> Any:
    """A task is named after its component, so each has one of its own."""

    def watcher(run_id: str) -> dsl.ContainerSpec:
        """Runs the stage as a Kubernetes Job, and shows its workers' logs."""
        return _command("task", name, run_id)

    watcher.__name__ = name.replace("-", "_")
    return dsl.container_component(watcher)


@dsl.container_component
def report(
    run_id: str, metrics: dsl.Output[dsl.Metrics], summary: dsl.Output[dsl.Markdown], page: dsl.Output[dsl.HTML]
) -> dsl.ContainerSpec:
    """Runs the report stage, and shows its pages."""
    return _command("report", run_id, EXECUTOR_INPUT, summary.path, page.path)


def _decision() -> Any:
    def decide(
        summary: dsl.Output[dsl.Markdown],
        refusal: dsl.OutputPath(str),  # type: ignore[valid-type]
        *_fields: Any,
    ) -> dsl.ContainerSpec:
        """Moves the champion alias if the evidence allows, and shows that evidence."""
        return _command("decide", EXECUTOR_INPUT, summary.path)

    return dsl.container_component(taking(decide, parameters_of(PromotionForm)))


decide = _decision()


@dsl.container_component
def outcome(refusal: str) -> dsl.ContainerSpec:
    """Fails the run if the candidate was refused."""
    return _command("outcome", EXECUTOR_INPUT)
