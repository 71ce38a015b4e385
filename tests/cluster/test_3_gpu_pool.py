"""The A800 values, in a profile of a multi-user KFP, with another release's S3 and MLflow as external services.

The GPU nodes exist only in the API server: the real scheduler binds pods to them, and nothing runs there.
"""

import json
import os

import pytest
from kubernetes import client

from caspo.cluster.checks import cluster_checks, pods_for
from caspo.cluster.jobs import step_job
from caspo.cluster.plan import Plan
from caspo.cluster.site import Site
from caspo.cluster.steps import gpus_per_pod, needed_stages
from caspo.recipe.load import load_recipe
from tests.cluster import kube
from tests.cluster.runs import KfpRun
from tests.kubeflow.driver import TaskFailed

PROFILE = "team"
RECIPE = "qwen2.5-math-7b"
# In a sentinel's place. It never runs.
_POD = {"spec": {"restartPolicy": "Never", "containers": [{"name": "main", "image": "none"}]}}
OWNER = {"metadata": {"generateName": "owner-"}, "spec": {"suspend": True, "template": _POD}}


def add_node(name, product):
    labels = {"nvidia.com/gpu.product": product, "nvidia.com/cuda.driver-version.major": "580"}
    kube.apply(kube.manifest("Node", name, labels=labels))
    room = {
        "cpu": "1000",
        "memory": "8Ti",
        "ephemeral-storage": "3Ti",
        "pods": "100",
        "nvidia.com/gpu": "8",
        "rdma/hca": "8",
    }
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
    settings += ["gpu.extraResources.rdma/hca=1", "cpu.scratch.size=1Mi"]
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
    assert (
        "4 nvidia.com/gpu, 24 cpu, 320Gi memory, 250Gi ephemeral-storage, 1 rdma/hca fits 1 of the pool's 1 nodes"
        in kube.helm(PROFILE, "test", "caspo", "--logs")
    )
    assert not kube.core.list_namespaced_service(PROFILE).items
    assert failures() == []


def test_gpu_jobs_go_to_the_labelled_pool_alone_and_are_as_many_as_it_holds(compiled, monkeypatch):
    def node_of(step):
        owner = kube.batch.create_namespaced_job(PROFILE, OWNER)
        job = step_job(site, plan, step, owner)
        job["spec"]["template"]["spec"]["containers"][0]["command"] = ["true"]  # only the scheduler's choice matters
        selector = f"job-name={kube.batch.create_namespaced_job(PROFILE, job).metadata.name}"

        def placed():
            pods = kube.core.list_namespaced_pod(PROFILE, label_selector=selector).items
            return len([pod for pod in pods if pod.spec.node_name]) == plan.pods[step.stage] and pods

        pods = kube.eventually(placed, selector)
        kube.shell("kubectl", "delete", "job", "-n", PROFILE, job["metadata"]["name"], owner.metadata.name)
        kube.core.delete_collection_namespaced_pod(PROFILE, label_selector=selector, grace_period_seconds=0)
        return [(pod.spec.node_name, pod.spec.containers[0].resources.requests.get("nvidia.com/gpu")) for pod in pods]

    monkeypatch.setenv("CASPO_SERVICE_ACCOUNT", "caspo-runner")
    site = Site.parse(kube.core.read_namespaced_config_map("caspo-site", PROFILE).data["site.yaml"], "the chart")
    recipe = load_recipe(RECIPE, ["train.ranks=8", "train.nodes=2"])
    steps = needed_stages(recipe)
    gpus = {step.stage: gpus_per_pod(step, recipe) for step in steps}
    plan = Plan.model_construct(run_id="id", notes="", pods=pods_for(steps, recipe, site, PROFILE), gpus=gpus)
    assert {step.stage: node_of(step) for step in steps} == {
        **{stage: [("a800", "4")] * 2 for stage in ("generate", "critique", "train", "evaluate")},
        "validate": [("a800", "4")],
        **{stage: [("node", None)] for stage in ("prepare", "pair", "report")},
    }


def test_the_preflight_refuses_more_gpus_than_any_node_has(compiled):
    run = KfpRun(compiled, {"gpus": 16}, namespace=PROFILE, account="default-editor")
    with pytest.raises(TaskFailed, match=r"(?s)^preflight.*No node can ever fit 16 nvidia.com/gpu.*a800 has only 8"):
        run.run()


def test_a_quota_below_one_pod_is_named(compiled):
    kube.apply(kube.manifest("ResourceQuota", "gpus", PROFILE, spec={"hard": {"requests.nvidia.com/gpu": "2"}}))
    (failure,) = failures()
    kube.core.delete_namespaced_resource_quota("gpus", PROFILE)
    assert "requests.nvidia.com/gpu is capped at 2" in failure


def test_the_preflight_starts_without_a_secret_and_names_it(compiled):
    kube.core.delete_namespaced_secret("keys", PROFILE)
    with pytest.raises(TaskFailed, match="secret keys: There is none in the namespace team"):
        KfpRun(compiled, {}, namespace=PROFILE).run()
