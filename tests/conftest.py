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
