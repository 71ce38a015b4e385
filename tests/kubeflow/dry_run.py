"""The tasks that a run would have, with no pod started."""

from tests.kubeflow.driver import Driver


def dry_run(compiled, parameters):
    tasks = []
    Driver(compiled, parameters, lambda task: tasks.append(task) or {}).run()
    return tasks
