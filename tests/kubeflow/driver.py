"""Walks a compiled pipeline as KFP 2.17's driver, launcher and Argo do, and refuses whatever they break on.

Each task becomes a pod manifest for `execute`. A field that is not understood is an error.
"""

import json
import re
import uuid
from contextlib import suppress
from dataclasses import dataclass
from graphlib import TopologicalSorter

import yaml

OUTPUTS = "/minio"  # where the launcher keeps a task's files until it uploads them
_TYPES = {"STRING": str, "NUMBER_INTEGER": float, "NUMBER_DOUBLE": float, "BOOLEAN": bool, "LIST": list}
_PARAMETER = re.compile(r"\{\{\$\.inputs\.parameters\['(.+?)'\]\}\}")
_ARTIFACT = re.compile(r"\{\{\$\.outputs\.artifacts\['(.+?)'\]\.path\}\}")

# A task is its launcher's child, and gets half a second after SIGTERM, whatever the pod's grace period.
_LAUNCHER = 'trap "kill $! ; sleep 0.5; exit 143" TERM; "$@" & wait $!'
# Those of a KFP whose own store is on S3. The launcher and the task share them.
LAUNCHERS_VARIABLES = {
    "AWS_ACCESS_KEY_ID": "kfp",
    "AWS_SECRET_ACCESS_KEY": "kfp",
    "AWS_SESSION_TOKEN": "kfp",
    "AWS_ENDPOINT_URL_S3": "http://127.0.0.1:9",
}


class TaskFailed(Exception):
    """It is final, even after exit 143 or an eviction."""


class PodVanished(TaskFailed):
    """The one failure that KFP retries."""


@dataclass
class Task:
    name: str
    inputs: dict
    pod: dict
    folder: str  # under OUTPUTS

    @property
    def container(self):
        return self.pod["spec"]["containers"][0]


def _as_protobuf(value):
    """Every number is a double."""
    return json.loads(json.dumps(value), parse_int=float)


def _text(value):
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value)


def _typed(component, inputs):
    for name, spec in component.get("inputDefinitions", {}).get("parameters", {}).items():
        if name in inputs and spec["parameterType"] == "STRING":
            inputs[name] = _text(inputs[name])
        elif name in inputs:
            assert isinstance(inputs[name], _TYPES[spec["parameterType"]]), f"{name}: type mismatch, {inputs[name]!r}"
    return inputs


def _constant(parameter):
    return parameter["runtimeValue"]["constant"]


def _environment(container, platform):
    env = list(container.get("env", []))
    for secret in platform.pop("secretAsEnv", []):
        for each in secret["keyToEnv"]:
            source = {"name": secret["secretName"], "key": each["secretKey"], "optional": secret["optional"]}
            env.append({"name": each["envVar"], "valueFrom": {"secretKeyRef": source}})
    for each in platform.pop("fieldPathAsEnv", []):
        env.append({"name": each["name"], "valueFrom": {"fieldRef": {"fieldPath": each["fieldPath"]}}})
    if any(each["name"].startswith("AWS_") for each in env):
        raise TaskFailed("the launcher took the task's AWS_ variables for its own store, which answered 403")
    assert not any("{{" in each.get("value", "") for each in env), "Argo would read that as a template"
    return [{"name": name, "value": value} for name, value in LAUNCHERS_VARIABLES.items()] + env


def _volumes(platform):
    """Each with its mount."""
    for each in platform.pop("pvcMount", []):
        claim = _constant(each["pvcNameParameter"])
        yield {"name": claim, "persistentVolumeClaim": {"claimName": claim}}, each["mountPath"]
    for each in platform.pop("configMapAsVolume", []):
        yield {"name": each["configMapName"], "configMap": {"name": each["configMapName"]}}, each["mountPath"]


def _pod(name, container, platform, arguments):
    platform, resources = dict(platform), container["resources"]
    volumes = list(_volumes(platform))
    main = {
        "name": "main",
        "image": container["image"],
        "imagePullPolicy": platform.pop("imagePullPolicy"),
        "command": ["sh", "-c", _LAUNCHER, "launcher", *container["command"]],
        "args": arguments,
        "env": _environment(container, platform),
        "resources": {
            "requests": {"cpu": resources["resourceCpuRequest"], "memory": resources["resourceMemoryRequest"]},
            "limits": {"memory": resources["resourceMemoryLimit"]},
        },
        "volumeMounts": [{"name": volume["name"], "mountPath": path} for volume, path in volumes],
        # KFP does not set runAsNonRoot unless the task asks for it.
        "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
        | platform.pop("securityContext", {}),
    }
    spec = {
        "containers": [main],
        "volumes": [volume for volume, _ in volumes],
        "restartPolicy": "Never",
        "securityContext": {"seccompProfile": {"type": "RuntimeDefault"}},
        "nodeSelector": platform.pop("nodeSelector", {}).get("labels", {}),
        "tolerations": platform.pop("tolerations", []),
        "imagePullSecrets": [{"name": each["secretName"]} for each in platform.pop("imagePullSecret", [])],
    }
    for each in platform.pop("nodeAffinity", []):
        spec["affinity"] = {"nodeAffinity": _constant(each["nodeAffinityJson"])}
    metadata = {"name": name} | platform.pop("podMetadata")
    assert not platform, f"not understood: {platform}"
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}


class Driver:
    """One run. `execute(task)` returns the task's ExecutorOutput, or raises TaskFailed."""

    def __init__(self, compiled, parameters, execute, run_id=None):
        self.spec, platforms = yaml.load_all(compiled, yaml.CSafeLoader)
        self.platform = platforms["platforms"]["kubernetes"]["deploymentSpec"]["executors"]
        self.execute, self.run_id = execute, run_id or str(uuid.uuid4())
        self.tasks, known = self.spec["root"]["dag"]["tasks"], self.spec["root"]["inputDefinitions"]["parameters"]
        assert parameters.keys() <= known.keys(), "parameters that the pipeline does not have"
        self.given = _as_protobuf(
            {name: parameters.get(name, each.get("defaultValue")) for name, each in known.items()}
        )
        for name, value in self.given.items():
            assert isinstance(value, _TYPES[known[name]["parameterType"]]), f"{name} is {value!r}"
        for name, task in self.tasks.items():
            # The page crashes on a DAG that has not finished, or shows it as running for ever. Terminate kills an
            # exit handler, which also puts every other task in a DAG.
            is_dag = "dag" in self.spec["components"][task["componentRef"]["name"]]
            assert not is_dag and "triggerPolicy" not in task, f"{name} is a DAG, a condition or an exit task"
            assert task["taskInfo"]["name"] == name
            assert not task["cachingOptions"].get("enableCache"), "KFP's cache would return stale results"
        self.outputs = {}  # of the tasks that have succeeded

    @property
    def pods(self):
        """Those of KFP's own: one for the root DAG, and a driver and an executor for each task that has succeeded."""
        return 1 + 2 * len(self.outputs)

    def run(self, until=None):
        """Calling it again is Retry, which keeps the run's id and the tasks that have succeeded."""
        order = TopologicalSorter({name: task.get("dependentTasks", []) for name, task in self.tasks.items()})
        for name in order.static_order():
            if name not in self.outputs:
                self.outputs[name] = self._with_retries(name, self.tasks[name])
            if name == until:
                break
        return self

    def _value(self, spec):
        if "componentInputParameter" in spec:
            return self.given[spec["componentInputParameter"]]
        if source := spec.get("taskOutputParameter"):
            return self.outputs[source["producerTask"]][source["outputParameterKey"]]
        return self.run_id if _constant(spec) == "{{$.pipeline_job_uuid}}" else _as_protobuf(_constant(spec))

    def _with_retries(self, name, task):
        component = self.spec["components"][task["componentRef"]["name"]]
        inputs = _typed(component, {key: self._value(spec) for key, spec in task["inputs"]["parameters"].items()})
        for _ in range(task.get("retryPolicy", {}).get("maxRetryCount", 0)):
            with suppress(PodVanished):
                return self._container(name, component, inputs)
        return self._container(name, component, inputs)

    def _container(self, name, component, inputs):
        label, folder = component["executorLabel"], f"{name}-{uuid.uuid4().hex[:8]}"
        container = self.spec["deploymentSpec"]["executors"][label]["container"]
        described = {
            "inputs": {"parameterValues": inputs},
            "outputs": {"outputFile": f"{OUTPUTS}/{folder}/output.json"},
        }

        def fill(argument):
            argument = _PARAMETER.sub(lambda match: _text(inputs[match[1]]), argument)
            argument = _ARTIFACT.sub(lambda match: f"{OUTPUTS}/{folder}/{match[1]}", argument)
            return json.dumps(described) if argument == "{{$}}" else argument

        pod = _pod(folder, container, self.platform[label], [fill(each) for each in container["args"]])
        values = _as_protobuf(self.execute(Task(name, inputs, pod, folder))).get("parameterValues", {})
        declared = component.get("outputDefinitions", {}).get("parameters", {})
        assert values.keys() == declared.keys()
        assert all(isinstance(values[key], _TYPES[spec["parameterType"]]) for key, spec in declared.items())
        return values
