import os
import socket

import httpx
import pytest
import yaml

from tests.cluster import kube
from tests.cluster.conftest import NAMESPACE


def test_the_hook_uploads_pipelines_that_name_this_releases_images(installed, kfp):
    assert "helm test caspo" in installed
    assert [len(kfp.versions(name)) for name in ("caspo-train", "caspo-evaluate", "caspo-promote")] == [1, 1, 1]
    executors = next(yaml.safe_load_all(kfp.compiled("caspo-train")))["deploymentSpec"]["executors"].values()
    assert {each["container"]["image"] for each in executors} == {"localhost/caspo-core:test"}
    assert "localhost/caspo-train:test" in kfp.compiled("caspo-train")


def test_helm_test_reaches_everything(installed):
    log = kube.helm(NAMESPACE, "test", "caspo", "--logs")
    for name in ("nodes for train", "secret caspo-credentials", "volume claim models", "bucket", "MLflow"):
        assert f"ok     {name}:" in log
    assert "NOT CHECKED" not in log


def test_the_bundled_services_want_credentials_and_keep_their_inner_ports_shut(installed):
    assert httpx.get(f"{os.environ['AWS_ENDPOINT_URL']}/caspo").status_code == 403
    search = f"{os.environ['MLFLOW_TRACKING_URI']}/api/2.0/mlflow/experiments/search?max_results=1"
    assert httpx.get(search, timeout=60).status_code == 401
    for component, ports in {
        "s3": (8080, 8334, 8888, 9333, 18080, 18333, 18334, 18888, 19333),
        "mlflow": (5432,),
    }.items():
        (pod,) = kube.core.list_namespaced_pod(
            NAMESPACE, label_selector=f"app.kubernetes.io/component={component}"
        ).items
        for port in ports:
            with pytest.raises(ConnectionRefusedError):
                socket.create_connection((pod.status.pod_ip, port), timeout=30)


@pytest.mark.parametrize(
    ("action", "answer"),
    [
        ("get secret/caspo-credentials", "yes"),
        ("get configmap/kfp-launcher", "yes"),
        ("list nodes", "yes"),
        ("create jobs", "yes"),
        ("create deployments", "no"),
        ("get secret/another", "no"),
        ("list secrets", "no"),
        ("create pods", "no"),
    ],
)
def test_the_runner_may_do_only_what_a_run_needs(installed, action, answer):
    account = f"--as=system:serviceaccount:{NAMESPACE}:caspo-runner"
    assert (
        kube.shell("kubectl", "auth", "can-i", *action.split(), "-n", NAMESPACE, account, check=False).strip() == answer
    )


def render(*options, check=True):
    return kube.helm(NAMESPACE, "template", "caspo", kube.CHART, *options, check=check)


def test_the_committed_pipelines_are_compiled_for_the_charts_a800_values():
    options = ["--values", kube.CHART / "values-a800.yaml", "--set=images.registry=registry.example.com/ml"]
    site = yaml.safe_load(render(*options, "--show-only=templates/site.yaml"))["data"]["site.yaml"]
    assert yaml.safe_load(site) == yaml.safe_load((kube.ROOT / "pipelines" / "site.yaml").read_text())


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("images.registry=", "Set images.registry"),
        ("gpu.nodeSelectr.pool=a800", "nodeSelectr"),
        ("resources.train.memory=lots", "resources.train.memory"),
        ("gpu.scratch.storageClass=fast", "Set gpu.scratch.size"),
        ("mlflow.bundled=false", "Set mlflow.url"),
        ("s3.endpoint=http://localhost:9000", "Set s3.bundled=false"),
        ("serve.enabled=true", "Set serve.model"),
        ("serve.enabled=true,serve.model=models:/maths@champion", "Set serve.apiKey.secret"),
    ],
)
def test_bad_values_are_refused(setting, message):
    with pytest.raises(AssertionError) as refusal:
        render("--set=images.registry=localhost", f"--set={setting}")
    assert message in str(refusal.value).partition("\n")[2].replace("/", ".")
