"""The A800 values, in a profile of a multi-user KFP, with another release's S3 and MLflow as external services.

The GPU nodes exist only in the API server: the real scheduler binds pods to them, and nothing runs there.
"""

import json
import os

import pytest
from kubernetes import client

from caspo.cluster.preflight import cluster_checks
from caspo.recipe.load import load_recipe
from tests.cluster import kube
from tests.kubeflow.driver import TaskFailed
from tests.kubeflow.dry_run import dry_run

PROFILE = "team"
RECIPE = "qwen2.5-math-7b"


def add_node(name, product):
    labels = {"nvidia.com/gpu.product": product, "nvidia.com/cuda.driver-version.major": "580"}
    kube.apply(kube.manifest("Node", name, labels=labels))
    room = {"cpu": "1000", "memory": "8Ti", "pods": "100", "nvidia.com/gpu": "8"}
    kube.core.patch_node_status(name, {"status": {"capacity": room, "allocatable": room}})
    taints = {"spec": {"taints": [{"key": "nvidia.com/gpu", "value": "present", "effect": "NoSchedule"}]}}
    kube.shell("kubectl", "patch", "node", name, "--type=merge", "--patch", json.dumps(taints))


def review(token, namespace, resource, verb):
    """As a multi-user KFP decides: the token is one for KFP, and RBAC allows its account the verb."""
    asked = {"spec": {"token": token, "audiences": ["pipelines.kubeflow.org"]}}
    identity = client.AuthenticationV1Api().create_token_review(asked).status if token else None
    if not identity or not identity.authenticated:
        return 401
    action = {"namespace": namespace, "group": "pipelines.kubeflow.org", "resource": resource, "verb": verb}
    asked = {"spec": {"user": identity.user.username, "resourceAttributes": action}}
    return None if client.AuthorizationV1Api().create_subject_access_review(asked).status.allowed else 403


@pytest.fixture(scope="module")
def compiled(installed, kfp):
    kube.make_namespace(PROFILE)
    kube.make_volume(PROFILE, "outputs")
    variables = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "MLFLOW_TRACKING_USERNAME", "MLFLOW_TRACKING_PASSWORD")
    kube.apply(
        kube.manifest("Secret", "keys", PROFILE, stringData={name: os.environ[name] for name in variables}),
        kube.manifest("ServiceAccount", "default-editor", PROFILE),
    )
    settings = ["kfp.multiUser=true", "s3.bundled=false", "mlflow.bundled=false", "s3.existingSecret=keys"]
    settings += [f"s3.endpoint={os.environ['AWS_ENDPOINT_URL']}", f"mlflow.url={os.environ['MLFLOW_TRACKING_URI']}"]
    settings += [f"secretEnv.{name}.secret=keys,secretEnv.{name}.key={name}" for name in variables[2:]]
    kfp.authorise = review
    kube.install(PROFILE, "values-a800.yaml", "s3.prefix=team", *settings)
    kfp.authorise = None
    add_node("a800", "NVIDIA-A800-SXM4-80GB")
    add_node("other-gpus", "NVIDIA-L4")
    yield kfp.compiled("caspo-train", PROFILE)
    kube.shell("kubectl", "delete", "node", "a800", "other-gpus")
    kube.helm(PROFILE, "uninstall", "caspo")


def failures(*overrides):
    return [check.detail for check in cluster_checks(load_recipe(RECIPE, overrides), PROFILE) if not check.ok]


def test_external_services_and_the_pool_pass_helm_test(compiled):
    assert "4 nvidia.com/gpu, 24 cpu, 320Gi memory fits 1 of the pool's 1 nodes" in kube.helm(
        PROFILE, "test", "caspo", "--logs"
    )
    assert not kube.core.list_namespaced_service(PROFILE).items
    assert failures() == []


def test_gpu_pods_go_to_the_labelled_pool_alone_and_cpu_pods_stay_off_it(compiled):
    def node_of(task):
        # Only the scheduler's choice is of interest.
        task.container["command"], task.container["args"] = ["true"], []
        name = kube.core.create_namespaced_pod(PROFILE, task.pod).metadata.name
        pod = kube.eventually(
            lambda: (now := kube.core.read_namespaced_pod(name, PROFILE)).spec.node_name and now, name
        )
        kube.core.delete_namespaced_pod(name, PROFILE, grace_period_seconds=0)
        return pod.spec.node_name, pod.spec.containers[0].resources.requests.get("nvidia.com/gpu")

    tasks = {task.name: task for task in dry_run(compiled, {"gpus": 4, "rounds": 1, "overrides": "sft.problems=8"})}
    places = {name: node_of(task) for name, task in tasks.items()}
    on_gpus = ("sft", "generate", "critique", "train", "validate", "calibrate", "evaluate")
    on_cpus = ("preflight", "prepare", "pair", "register", "report", "close")
    assert places == dict.fromkeys(on_gpus, ("a800", "4")) | dict.fromkeys(on_cpus, ("node", None))


def test_the_preflight_refuses_more_gpus_than_any_node_has(compiled):
    pods = kube.Pods(PROFILE, "default-editor")
    with pytest.raises(TaskFailed, match=r"(?s)exited 2.*No node can ever fit 16 nvidia.com/gpu.*a800 has only 8"):
        pods.run(compiled, {"gpus": 16})
    assert [task.name for task in pods.tasks] == ["preflight"]


def test_a_quota_below_one_pod_is_named(compiled):
    kube.apply(kube.manifest("ResourceQuota", "gpus", PROFILE, spec={"hard": {"requests.nvidia.com/gpu": "2"}}))
    (failure,) = failures()
    kube.core.delete_namespaced_resource_quota("gpus", PROFILE)
    assert "requests.nvidia.com/gpu is capped at 2" in failure


def test_the_preflight_starts_without_a_secret_and_names_it(compiled):
    kube.core.delete_namespaced_secret("keys", PROFILE)
    with pytest.raises(TaskFailed, match="secret keys: There is none in the namespace team"):
        kube.Pods(PROFILE).run(compiled, {})
