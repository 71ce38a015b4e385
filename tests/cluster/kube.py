"""kubectl and helm, and running a pipeline's tasks as pods."""

import base64
import json
import os
import subprocess
import time
from pathlib import Path

from kubernetes import client, config

from tests.kubeflow.driver import OUTPUTS, Driver, TaskFailed

ROOT = Path(__file__).parents[2]
CHART = ROOT / "charts" / "caspo"
VOLUMES = Path(os.environ["CLUSTER"], "volumes")
PATIENCE_SECONDS = 600
config.load_kube_config()
core = client.CoreV1Api()


def shell(*command, text=None, check=True):
    done = subprocess.run(list(map(str, command)), input=text, capture_output=True, text=True)
    assert not (check and done.returncode), f"{command}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def apply(*manifests):
    shell("kubectl", "apply", "-f", "-", text=json.dumps({"apiVersion": "v1", "kind": "List", "items": manifests}))


def manifest(kind, name, namespace=None, labels=None, api="v1", **body):
    return {
        "apiVersion": api,
        "kind": kind,
        "metadata": {"name": name, "namespace": namespace, "labels": labels},
    } | body


def eventually(look, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := look()):
        assert time.monotonic() < deadline, (
            f"gave up waiting for {what}\n{shell('kubectl', 'get', 'events', '-A')[-3000:]}"
        )
        time.sleep(0.25)
    return found


def make_namespace(name):
    """Kubernetes refuses any pod there that is short of its strictest security standard."""
    apply(manifest("Namespace", name, labels={"pod-security.kubernetes.io/enforce": "restricted"}))


def make_volume(namespace, name, claim=True):
    """A folder of the node, reserved for one claim. A claim of the chart's starts as root's, as a new disk does."""
    folder = VOLUMES / namespace / name
    folder.mkdir(parents=True, exist_ok=True)
    size, here = {"storage": "20Gi"}, {"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["node"]}]}
    volume = {
        "capacity": size,
        "accessModes": ["ReadWriteOnce"],
        "claimRef": {"namespace": namespace, "name": name},
        "local": {"path": str(folder)},
        "nodeAffinity": {"required": {"nodeSelectorTerms": [here]}},
    }
    apply(manifest("PersistentVolume", f"{namespace}-{name}", spec=volume))
    if claim:
        folder.chmod(0o777)
        wish = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": size}}
        apply(manifest("PersistentVolumeClaim", name, namespace, spec=wish))


def secret(namespace, name):
    return {
        key: base64.b64decode(value).decode()
        for key, value in core.read_namespaced_secret(name, namespace).data.items()
    }


def helm(namespace, *arguments, check=True):
    return shell("helm", "--namespace", namespace, *arguments, check=check)


def chart_options(values, *settings):
    files = ["--values", CHART / values, "--values", Path(__file__).with_name("values.yaml")]
    return [*files, *(f"--set={each}" for each in settings)]


def install(namespace, values, *settings):
    waiting = ["--wait", f"--timeout={PATIENCE_SECONDS}s"]
    try:
        return helm(namespace, "upgrade", "--install", "caspo", CHART, *waiting, *chart_options(values, *settings))
    except AssertionError as error:
        logs = [
            "kubectl",
            "logs",
            "-n",
            namespace,
            "-l",
            "app.kubernetes.io/name=caspo",
            "--all-containers",
            "--tail=30",
        ]
        raise AssertionError(f"{error}\n{shell(*logs, check=False)}") from None


def run_pod(namespace, pod):
    """Returns its log. Raises TaskFailed, with the log, if it fails."""
    name = core.create_namespaced_pod(namespace, pod).metadata.name

    def ended():
        status = core.read_namespaced_pod(name, namespace).status
        # A pod's phase lags its container's end by a second or two.
        return next((each.state.terminated for each in status.container_statuses or []), None)

    end = eventually(ended, name)
    log = core.read_namespaced_pod_log(name, namespace, _preload_content=False).data.decode()
    if end.exit_code:
        raise TaskFailed(f"{name} exited {end.exit_code} ({end.reason}):\n{log[-4000:]}")
    return log


class Pods:
    """Executes tasks as pods. A volume takes the place of KFP's launcher, which would upload their outputs."""

    def __init__(self, namespace, account="caspo-runner", lose=None):
        self.namespace, self.account, self.lose = namespace, account, lose
        self.tasks, self.logs = [], {}

    def folder(self, task):
        return VOLUMES / self.namespace / "outputs" / task.folder

    def last(self, name):
        return next(task for task in reversed(self.tasks) if task.name == name)

    def __call__(self, task):
        self.tasks.append(task)
        if task.name == self.lose:
            raise TaskFailed(f"the pod of {task.name} was lost")
        folder, started = self.folder(task), time.monotonic()
        folder.mkdir()
        folder.chmod(0o777)
        task.pod["spec"]["serviceAccountName"] = self.account
        task.pod["spec"]["volumes"].append({"name": "outputs", "persistentVolumeClaim": {"claimName": "outputs"}})
        task.container["volumeMounts"].append({"name": "outputs", "mountPath": OUTPUTS})
        self.logs[task.folder] = run_pod(self.namespace, task.pod)
        print(f"{task.name} took {time.monotonic() - started:.0f} s\n{self.logs[task.folder][-1500:]}")
        return self.output(task)

    def output(self, task):
        file = self.folder(task) / "output.json"
        return json.loads(file.read_text()) if file.exists() else {}

    def run(self, compiled, parameters, run_id=None):
        Driver(compiled, self, run_id).run(parameters)
        return self
