"""One installation with bundled services, beside a stand-in for KFP's API, shared by the tests in their order."""

import json
import os
import random

import boto3
import pytest

from benchmarks.bench.pretrain import prepared
from benchmarks.bench.tasks import TASKS
from tests.cluster import kube
from tests.kubeflow.server import serving

NAMESPACE = "kubeflow"
VALUES = (
    "values-cpu.yaml",
    "resources.engine.cpu=200m",
    "resources.train.cpu=200m",
    "resources.train.memory=3Gi",
    "modelCache.existingClaim=models",
    "gpu.priorityClassName=low",
    "steps.roundsDrawn=2",
)
RECIPE, QUIZ = "s3://caspo/bench/sorting.yaml", "s3://caspo/bench/quiz.jsonl"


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
    kube.apply(kube.manifest("PriorityClass", "low", api="scheduling.k8s.io/v1", value=-1))
    return lambda *settings: kube.install(NAMESPACE, *VALUES, *settings)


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


@pytest.fixture(scope="session")
def bench(s3):
    """Puts the bench's sorting model in the bucket, with its problems and a recipe."""
    for file in (prepared("sorting") / "model").iterdir():
        s3.upload_file(str(file), "caspo", f"bench/model/{file.name}")
    for name, count in (("train", 1200), ("quiz", 60)):
        rng = random.Random(name)
        examples = [TASKS["sorting"].make(rng, rng.choice(TASKS["sorting"].large)) for _ in range(count)]
        rows = ({"question": each.question, "answer": each.answer, "solution": each.solution} for each in examples)
        s3.put_object(Bucket="caspo", Key=f"bench/{name}.jsonl", Body="\n".join(map(json.dumps, rows)).encode())
    recipe = {
        "model": "s3://caspo/bench/model",
        "prompt": "{question}",
        "data": {"train": "s3://caspo/bench/train.jsonl", "test": [QUIZ], "per_round": 400, "validation_size": 200},
        "steps": {"delimiter": "line"},
        "generate": {"max_tokens": 64},
        "train": {"precision": "fp32"},
        "calibrate": {"problems": 0},
        "evaluate": {"strategies": ["greedy"], "max_tokens": 64},
    }
    s3.put_object(Bucket="caspo", Key="bench/sorting.yaml", Body=json.dumps(recipe).encode())
