"""These tests run once in each engine's environment: see the `run` script beside them."""

import pytest

from caspo.models.codec import Codec
from caspo.recipe.engine import EngineSettings
from tests.engines.reference import with_a_probe
from tests.engines.servers import KIND, OPTIONS
from tests.engines.tiny import make_model


def pytest_configure(config):
    config.addinivalue_line("markers", "only(*kinds): the engines that a test is about")


def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if all(KIND in mark.args for mark in item.iter_markers("only"))]


@pytest.fixture(scope="session")
def settings():
    # The options bound each cache. vLLM wants its whole share of memory to be free, while SGLang counts against its
    # share whatever any process on the machine allocates while it loads.
    share = 0.1 if KIND == "vllm" else 0.99
    return EngineSettings(kind=KIND, device="cpu", max_in_flight=8, memory_fraction=share, options=OPTIONS)


@pytest.fixture(scope="session")
def codec(tmp_path_factory):
    return Codec(with_a_probe(make_model(tmp_path_factory.mktemp("model"))))
