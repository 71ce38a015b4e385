import os
from pathlib import Path

import pytest

from tests.tiny import make_model


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    return make_model(tmp_path_factory.mktemp("model"), "qwen2", tie_word_embeddings=True)


@pytest.fixture
def shimmed(monkeypatch):
    monkeypatch.setenv("DS_ACCELERATOR", "cpu")
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).with_name("shim")), prepend=os.pathsep)
