import os
import uuid

import pytest

from tests.services.relay import Relay
from tests.services.servers import BUCKET, Mlflow, Seaweed

# These need SeaweedFS, which tests/services/run installs.
collect_ignore_glob = [] if "CASPO_TEST_WEED" in os.environ else ["test_*.py"]


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    """Both start at once, since each takes many seconds."""
    seaweed = Seaweed(os.environ["CASPO_TEST_WEED"], tmp_path_factory.mktemp("seaweed"))
    mlflow = Mlflow(tmp_path_factory.mktemp("mlflow"), seaweed)
    try:
        yield seaweed.start(), mlflow.start()
    finally:
        seaweed.stop()
        mlflow.stop()


@pytest.fixture(scope="session")
def seaweed(servers):
    return servers[0].wait()


@pytest.fixture(scope="session")
def mlflow_server(servers):
    return servers[1].wait()


@pytest.fixture(autouse=True)
def environment(seaweed, monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith(("AWS_", "MLFLOW_S3", "MLFLOW_REGISTRY"))]:
        monkeypatch.delenv(name)
    for name, value in (seaweed.environment | {"CASPO_CACHE": str(tmp_path / "cache")}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def location():
    return f"s3://{BUCKET}/{uuid.uuid4().hex}"


@pytest.fixture
def s3_relay(seaweed, environment, monkeypatch):
    with Relay(seaweed.port) as relay:
        monkeypatch.setenv("AWS_ENDPOINT_URL", relay.url)
        yield relay


@pytest.fixture
def mlflow_relay(mlflow_server, monkeypatch):
    with Relay(mlflow_server.port) as relay:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", relay.url)
        monkeypatch.setenv("MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR", "0")
        monkeypatch.setenv("MLFLOW_HTTP_REQUEST_BACKOFF_JITTER", "0")
        yield relay
