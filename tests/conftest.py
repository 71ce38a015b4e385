import os
import shutil
from pathlib import Path

import pytest

os.environ.update(
    AWS_EC2_METADATA_DISABLED="true", MLFLOW_DISABLE_TELEMETRY="true", DO_NOT_TRACK="1", HF_HUB_DISABLE_TELEMETRY="1"
)


@pytest.fixture(scope="session")
def public_data():
    """Public benchmarks and grading sets, which are not part of this repository."""
    folder = Path(os.environ.get("CASPO_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"needs the public data sets in {folder}; set CASPO_TEST_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    from tests.tiny import make_model

    return make_model(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="session")
def tiny_codec(tiny_model):
    from caspo.models.codec import Codec

    return Codec(tiny_model)


@pytest.fixture(scope="session")
def loop_recipe(tmp_path_factory):
    from tests.loop import write_recipe

    return write_recipe(tmp_path_factory.mktemp("recipe"))


@pytest.fixture(scope="session")
def finished(loop_recipe, tmp_path_factory):
    """A tiny model's whole run."""
    from caspo.recipe.load import load_recipe
    from caspo.runs.run import Run
    from caspo.stages.sequence import run_all
    from caspo.store.artifacts import Store

    run = Run(load_recipe(str(loop_recipe)), Store(str(tmp_path_factory.mktemp("run"))))
    run_all(run)
    return run


@pytest.fixture
def warmed(finished, tmp_path):
    """A folder with the finished run's warm-up alone."""
    for stage in ("prepare", "sft"):
        shutil.copytree(Path(finished.uri) / stage, tmp_path / "out" / stage)
    return tmp_path / "out"


@pytest.fixture
def caspo(monkeypatch, capsys):
    """Runs the command line in this process, and returns its status, standard output and standard error."""
    from caspo.cli.app import main

    def call(*arguments):
        capsys.readouterr()
        monkeypatch.setattr("sys.argv", ["caspo", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_:
            main()
        return exit_.value.code, *capsys.readouterr()

    return call
