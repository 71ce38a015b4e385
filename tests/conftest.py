import os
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
    from caspo.codec import Codec

    return Codec(tiny_model)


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
