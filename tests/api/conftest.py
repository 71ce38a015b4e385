import shutil
from pathlib import Path

import pytest

import caspo


@pytest.fixture
def run(tmp_path, monkeypatch):
    """A finished run in ./run, with a warm-up and one round, which is the best. It started from ./model."""
    monkeypatch.chdir(shutil.copytree(Path(__file__).parents[1] / "stored/format-1", tmp_path / "work"))
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    shutil.copy("run/recipe.json", "tiny.json")
    return caspo.open_run("run")
