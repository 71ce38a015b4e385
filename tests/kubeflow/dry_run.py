"""The tasks that a run would have: the real preflight's plan, and no pod started."""

from pydantic import TypeAdapter

from caspo.cluster.plan import Form, resolve, task_inputs
from tests.kubeflow.driver import Driver, TaskFailed


def dry_run(compiled, parameters, lose=None):
    tasks = []

    def execute(task):
        tasks.append(task)
        if task.name == lose:
            raise TaskFailed(lose)
        if task.name != "preflight":
            return {}
        recipe = resolve(TypeAdapter(Form).validate_python(task.inputs), task.inputs["evaluate_only"])
        return {"parameterValues": task_inputs(recipe, "s3://bucket/recipe.yaml", "s3://bucket/out")}

    try:
        Driver(compiled, execute).run(parameters)
    except TaskFailed:
        assert lose
    return tasks
