"""A KFP run whose tasks are real pods, and what a test reads of it."""

import json
import tempfile
import time
from pathlib import Path

import yaml

from caspo.cluster.plan import Plan, notes_of
from caspo.cluster.site import Site
from pipelines import graphs
from pipelines.build import compile_into
from tests.cluster import kube
from tests.cluster.conftest import NAMESPACE, VALUES
from tests.kubeflow.driver import OUTPUTS, Driver
from tests.kubeflow.submitting import run_submit


def compiled_with(pipeline, *settings):
    """For the installation with other values, without the minute that an upgrade takes."""
    options = kube.chart_options(*VALUES, *settings)
    rendered = kube.helm(NAMESPACE, "template", "caspo", kube.CHART, "--show-only=templates/site.yaml", *options)
    site = Site.parse(yaml.safe_load(rendered)["data"]["site.yaml"], "the chart")
    with tempfile.TemporaryDirectory() as folder:
        return compile_into(Path(folder), getattr(graphs, pipeline)(site)).read_text()


class KfpRun:
    """A volume takes the place of the launcher's upload of a task's outputs.

    `meddling` has, by task, functions to call in turn: each while the task's next pod runs, with that pod's name.
    """

    def __init__(self, compiled, parameters, run_id=None, namespace=NAMESPACE, account="caspo-runner"):
        self.namespace, self.account = namespace, account
        self.driver = Driver(compiled, parameters, self._execute, run_id)
        self.id, self.meddling, self.tasks, self.logs = self.driver.run_id, {}, {}, {}

    @classmethod
    def submitted(cls, kfp, *arguments):
        run_id = run_submit(kfp, *arguments).stdout.strip()
        run = kfp.stored["run"][-1]
        assert run["run_id"] == run_id
        compiled = kfp.files[run["pipeline_version_reference"]["pipeline_version_id"]]
        return cls(compiled, run["runtime_config"]["parameters"], run_id)

    def run(self, until=None):
        self.driver.run(until)
        return self

    def _execute(self, task):
        self.tasks[task.name], started = task, time.monotonic()
        self.folder(task.name).mkdir()
        self.folder(task.name).chmod(0o777)
        task.pod["spec"]["serviceAccountName"] = self.account
        task.pod["spec"]["volumes"].append({"name": "outputs", "persistentVolumeClaim": {"claimName": "outputs"}})
        task.container["volumeMounts"].append({"name": "outputs", "mountPath": OUTPUTS})
        name = self.watcher = kube.core.create_namespaced_pod(self.namespace, task.pod).metadata.name
        if waiting := self.meddling.get(task.name):
            waiting.pop(0)(name)
        self.logs[task.name] = kube.finish_pod(self.namespace, name)
        print(f"{task.name} took {time.monotonic() - started:.0f} s\n{self.logs[task.name][-2500:]}")
        return self.output(task.name)

    def folder(self, name):
        return kube.VOLUMES / self.namespace / "outputs" / self.tasks[name].folder

    def output(self, name):
        file = self.folder(name) / "output.json"
        return json.loads(file.read_text()) if file.exists() else {}

    def summary(self, task="report"):
        return (self.folder(task) / "summary").read_text()

    @property
    def metrics(self):
        return self.output("report")["artifacts"]["metrics"]["artifacts"][0]["metadata"]

    @property
    def plan(self):
        return Plan.load(notes_of("s3://caspo", self.id))

    def tracked(self, mlflow):
        experiment = mlflow.get_experiment_by_name("caspo").experiment_id
        (run,) = mlflow.search_runs([experiment], f"tags.`caspo.out` = '{self.plan.out}'")
        return run

    def updates_sent(self, mlflow, number):
        """To MLflow, while the round trains."""
        parent = self.tracked(mlflow).info
        named = f"tags.`mlflow.parentRunId` = '{parent.run_id}' and attributes.run_name = 'round-{number}'"
        found = mlflow.search_runs([parent.experiment_id], named)
        return len(mlflow.get_metric_history(found[0].info.run_id, "train.loss")) if found else 0

    def jobs(self, step=None):
        selector = f"caspo/kfp-run={self.id}" + (f",caspo/step={step}" if step else "")
        return kube.batch.list_namespaced_job(self.namespace, label_selector=selector).items

    def pods(self, selector="caspo/step"):
        return kube.core.list_namespaced_pod(self.namespace, label_selector=f"caspo/kfp-run={self.id},{selector}").items

    def worker(self, step, index=0):
        """Once it runs."""

        def running():
            assert kube.find_pod(self.namespace, self.watcher).status.phase in ("Pending", "Running"), (
                f"{step} ended without a worker:\n{kube.log_of(self.namespace, self.watcher)}"
            )
            pods = self.pods(f"caspo/step={step},batch.kubernetes.io/job-completion-index={index}")
            return next((pod for pod in pods if pod.status.phase == "Running"), None)

        return kube.eventually(running, f"a worker of {step}")

    def abandon(self):
        kube.shell("kubectl", "delete", "jobs", "-n", self.namespace, "-l", f"caspo/kfp-run={self.id}")
