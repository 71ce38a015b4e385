from pathlib import Path

import pytest

from caspo.cluster.site import Site
from tests.kubeflow.server import serving

PIPELINES = Path(__file__).parents[2] / "pipelines"


@pytest.fixture(scope="session")
def site():
    return Site.parse((PIPELINES / "site.yaml").read_text(), "site.yaml")


@pytest.fixture
def kfp(monkeypatch):
    for name in ("KF_PIPELINES_TOKEN", "KF_PIPELINES_SA_TOKEN_PATH"):
        monkeypatch.delenv(name, raising=False)
    with serving() as api:
        yield api
