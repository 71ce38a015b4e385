"""Walks a compiled pipeline as KFP 2.17's driver, launcher and Argo do, and is as strict as they are.

Each container task becomes a pod manifest for `execute`. A field that is not understood is an error.
"""

import json
import operator
import re
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from graphlib import TopologicalSorter

import yaml

OUTPUTS = "/minio"  # where the launcher keeps a task's files until it uploads them
_TYPES = {"STRING": str, "NUMBER_INTEGER": float, "NUMBER_DOUBLE": float, "BOOLEAN": bool, "LIST": list}
_PARAMETER = re.compile(r"\{\{\$\.inputs\.parameters\['(.+?)'\]\}\}")
_ARTIFACT = re.compile(r"\{\{\$\.outputs\.artifacts\['(.+?)'\]\.path\}\}")


class TaskFailed(Exception):
    pass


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


def _holds(condition, inputs):
    def operand(text):
        name = re.fullmatch(r"(?:int\()?inputs\.parameter_values\['(.+)'\]\)?", text)
        return inputs[name[1]] if name else json.loads(text)

    left, comparison, right = condition.split()
    return {"==": operator.eq, "<=": operator.le}[comparison](operand(left), operand(right))


def _resources(spec, inputs):
    limits = {"memory": spec["resourceMemoryLimit"]}
    if accelerator := spec.get("accelerator"):
        count = inputs[_PARAMETER.fullmatch(accelerator["resourceCount"])[1]]
        if isinstance(count, str):  # anything else silently asks for none
            limits[accelerator["resourceType"]] = count
    return {"requests": {"cpu": spec["resourceCpuRequest"], "memory": spec["resourceMemoryRequest"]}, "limits": limits}


def _pod(name, container, platform, inputs, arguments):
    platform, volumes, mounts = dict(platform), [], []
    env = list(container.get("env", []))
    for secret in platform.pop("secretAsEnv", []):
        for each in secret["keyToEnv"]:
            source = {"name": secret["secretName"], "key": each["secretKey"], "optional": secret["optional"]}
            env.append({"name": each["envVar"], "valueFrom": {"secretKeyRef": source}})
    for each in platform.pop("emptyDirMounts", []):
        volumes.append({"name": each["volumeName"], "emptyDir": {key: each[key] for key in ("medium", "sizeLimit")}})
        mounts.append({"name": each["volumeName"], "mountPath": each["mountPath"]})
    for each in platform.pop("pvcMount", []):
        claim = each["pvcNameParameter"]["runtimeValue"]["constant"]
        volumes.append({"name": claim, "persistentVolumeClaim": {"claimName": claim}})
        mounts.append({"name": claim, "mountPath": each["mountPath"]})
    main = {
        "name": "main",
        "image": container["image"],
        "imagePullPolicy": platform.pop("imagePullPolicy"),
        "command": container["command"],
        "args": arguments,
        "env": env,
        "resources": _resources(container["resources"], inputs),
        "volumeMounts": mounts,
        "securityContext": {"allowPrivilegeEscalation": False, "runAsNonRoot": True, "capabilities": {"drop": ["ALL"]}},
    }
    spec = {
        "containers": [main],
        "volumes": volumes,
        "restartPolicy": "Never",
        "securityContext": {"seccompProfile": {"type": "RuntimeDefault"}},
        "nodeSelector": platform.pop("nodeSelector", {}).get("labels", {}),
        "tolerations": platform.pop("tolerations", []),
        "imagePullSecrets": [{"name": each["secretName"]} for each in platform.pop("imagePullSecret", [])],
    }
    metadata = {"name": name, "labels": platform.pop("podMetadata")["labels"]}
    assert not platform, f"not understood: {platform}"
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}


class Driver:
    """`execute(task)` returns the task's ExecutorOutput, or raises TaskFailed."""

    def __init__(self, compiled, execute, run_id=None):
        self.spec, platforms = yaml.load_all(compiled, yaml.CSafeLoader)
        self.platform = platforms["platforms"]["kubernetes"]["deploymentSpec"]["executors"]
        self.execute, self.run_id = execute, run_id or str(uuid.uuid4())

    def run(self, parameters):
        root = self.spec["root"]
        known = root["inputDefinitions"]["parameters"]
        assert parameters.keys() <= known.keys(), "parameters that the pipeline does not have"
        inputs = _as_protobuf({name: parameters.get(name, spec.get("defaultValue")) for name, spec in known.items()})
        for name, value in inputs.items():
            assert isinstance(value, _TYPES[known[name]["parameterType"]]), f"{name} is {value!r}"
        self._dag(root["dag"]["tasks"], inputs)

    def _dag(self, tasks, given):
        """A task runs if all before it succeeded, which a skipped one has not. An exit task runs if they started."""
        outputs, started, failure = {}, set(), None
        order = TopologicalSorter({name: task.get("dependentTasks", []) for name, task in tasks.items()})
        for name in order.static_order():
            task = tasks[name]
            is_exit = task.get("triggerPolicy", {}).get("strategy") == "ALL_UPSTREAM_TASKS_COMPLETED"
            if not all(each in (started if is_exit else outputs) for each in task.get("dependentTasks", [])):
                continue
            inputs = {key: self._value(spec, given, outputs) for key, spec in task["inputs"]["parameters"].items()}
            condition = task.get("triggerPolicy", {}).get("condition")
            if condition and not _holds(condition, inputs):
                continue
            started.add(name)
            try:
                outputs[name] = self._task(task, inputs)
            except TaskFailed as error:
                failure = failure or error
        if failure:
            raise failure

    def _value(self, spec, given, outputs):
        if "componentInputParameter" in spec:
            return given[spec["componentInputParameter"]]
        if source := spec.get("taskOutputParameter"):
            return outputs[source["producerTask"]][source["outputParameterKey"]]
        constant = spec["runtimeValue"]["constant"]
        return self.run_id if constant == "{{$.pipeline_job_uuid}}" else _as_protobuf(constant)

    def _task(self, task, inputs):
        component = self.spec["components"][task["componentRef"]["name"]]
        if iterator := task.get("parameterIterator"):
            items = inputs.pop(iterator["items"]["inputParameter"])
            turns = [_typed(component, inputs | {iterator["itemInput"]: item}) for item in items]
            with ThreadPoolExecutor(task.get("iteratorPolicy", {}).get("parallelismLimit") or len(turns)) as pool:
                list(pool.map(lambda turn: self._dag(component["dag"]["tasks"], turn), turns))
        elif "dag" in component:
            self._dag(component["dag"]["tasks"], _typed(component, inputs))
        else:
            assert not task["cachingOptions"].get("enableCache"), "KFP's cache would return stale results"
            return self._container(task["taskInfo"]["name"], component, _typed(component, inputs))
        return {}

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

        pod = _pod(folder, container, self.platform[label], inputs, [fill(each) for each in container["args"]])
        values = _as_protobuf(self.execute(Task(name, inputs, pod, folder))).get("parameterValues", {})
        declared = component.get("outputDefinitions", {}).get("parameters", {})
        assert values.keys() == declared.keys()
        assert all(isinstance(values[key], _TYPES[spec["parameterType"]]) for key, spec in declared.items())
        return values
