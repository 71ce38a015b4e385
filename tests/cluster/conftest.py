"""One installation with bundled services, beside a stand-in for KFP's API, shared by the tests in their order."""

import os

import boto3
import pytest

from tests.cluster import kube
from tests.kubeflow.server import serving

NAMESPACE = "kubeflow"


@pytest.fixture(scope="session")
def kfp():
    """Reachable where the chart expects KFP."""
    address, port = os.environ["NODE_IP"], {"name": "http", "port": 8888}
    kube.make_namespace(NAMESPACE)
    endpoints = {"addressType": "IPv4", "ports": [port], "endpoints": [{"addresses": [address]}]}
    labels = {"kubernetes.io/service-name": "ml-pipeline"}
    kube.apply(
        kube.manifest("Service", "ml-pipeline", NAMESPACE, spec={"ports": [port]}),
        kube.manifest("EndpointSlice", "ml-pipeline", NAMESPACE, labels, "discovery.k8s.io/v1", **endpoints),
    )
    with serving(address, port["port"]) as api:
        yield api


@pytest.fixture(scope="session")
def install(kfp):
    """Installs or upgrades the release."""
    for name in ("caspo-s3", "caspo-mlflow", "outputs", "models"):
        kube.make_volume(NAMESPACE, name, claim=not name.startswith("caspo"))
    small = ["resources.engine.cpu=400m", "resources.train.cpu=400m", "modelCache.existingClaim=models"]
    return lambda *settings: kube.install(NAMESPACE, "values-cpu.yaml", *small, *settings)


@pytest.fixture(scope="session")
def installed(install):
    """Gives this process the variables of a run's pod."""
    notes = install()
    credentials = kube.secret(NAMESPACE, "caspo-credentials")
    os.environ.update(
        AWS_ACCESS_KEY_ID=credentials["s3-access-key"],
        AWS_SECRET_ACCESS_KEY=credentials["s3-secret-key"],
        AWS_DEFAULT_REGION="us-east-1",
        AWS_ENDPOINT_URL=f"http://caspo-s3.{NAMESPACE}.svc.cluster.local:8333",
        MLFLOW_TRACKING_URI=f"http://caspo-mlflow.{NAMESPACE}.svc.cluster.local:5000",
        MLFLOW_TRACKING_USERNAME="admin",
        MLFLOW_TRACKING_PASSWORD=credentials["mlflow-password"],
    )
    return notes


@pytest.fixture(scope="session")
def s3(installed):
    return boto3.client("s3")


@pytest.fixture(scope="session")
def mlflow(installed):
    from mlflow import MlflowClient

    return MlflowClient()
