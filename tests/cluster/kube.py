"""kubectl, helm and the API server."""

import base64
import json
import os
import subprocess
import time
from pathlib import Path

from kubernetes import client, config

from tests.kubeflow.driver import PodVanished, TaskFailed

ROOT = Path(__file__).parents[2]
CHART = ROOT / "charts" / "caspo"
VOLUMES = Path(os.environ["CLUSTER"], "volumes")
PATIENCE_SECONDS = 900
config.load_kube_config()
core, batch = client.CoreV1Api(), client.BatchV1Api()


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


def eventually(look, what, every=0.25, patience=PATIENCE_SECONDS):
    deadline = time.monotonic() + patience
    while not (found := look()):
        assert time.monotonic() < deadline, (
            f"gave up waiting for {what}\n{shell('kubectl', 'get', 'events', '-A')[-3000:]}"
        )
        time.sleep(every)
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


def find_pod(namespace, name):
    return next(iter(core.list_namespaced_pod(namespace, field_selector=f"metadata.name={name}").items), None)


def log_of(namespace, name):
    return core.read_namespaced_pod_log(name, namespace, _preload_content=False).data.decode()


def finish_pod(namespace, name):
    """Returns its log. Raises TaskFailed, with the log, if it fails."""

    def ended():
        if not (pod := find_pod(namespace, name)):
            raise PodVanished(name)
        # A pod's phase lags its container's end by a second or two.
        return next((each.state.terminated for each in pod.status.container_statuses or []), None)

    end = eventually(ended, name, every=0.5, patience=2 * PATIENCE_SECONDS)  # one task can run six rounds
    log = log_of(namespace, name)
    if end.exit_code:
        raise TaskFailed(f"{name} exited {end.exit_code} ({end.reason}):\n{log[-6000:]}")
    return log


def run_caspo(namespace, image, *arguments):
    """In a pod with this process's S3 and MLflow."""
    names = [name for name in os.environ if name.startswith(("AWS_", "MLFLOW_"))]
    security = {"runAsNonRoot": True, "allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
    container = {
        "name": "main",
        "image": f"localhost/caspo-{image}:test",
        "imagePullPolicy": "Never",
        "args": list(arguments),
        "env": [{"name": "OMP_NUM_THREADS", "value": "1"}]
        + [{"name": each, "value": os.environ[each]} for each in names],
        "securityContext": security | {"seccompProfile": {"type": "RuntimeDefault"}},
    }
    pod = {"metadata": {"generateName": "caspo-"}, "spec": {"containers": [container], "restartPolicy": "Never"}}
    return finish_pod(namespace, core.create_namespaced_pod(namespace, pod).metadata.name)
