import io

import pyarrow.parquet as pq
import pytest

from caspo.core.errors import CaspoError
from caspo.export.dataset import export_run
from caspo.recipe.load import load_recipe
from caspo.report.page import write_report
from caspo.runs.ownership import claim
from caspo.runs.run import Run
from caspo.store.artifacts import Store
from caspo.store.backend import open_backend
from tests.report.runs import make_run


def test_a_run_on_s3_is_reported_and_exported_there(tmp_path, location):
    make_run(tmp_path / "run", [0.2, 0.8], size=20)
    backend = open_backend(location)
    backend.put(tmp_path / "run", "run")
    write_report([f"{location}/run"], f"{location}/page.html")
    assert b"Round 1 is more accurate" in backend.read("page.html")

    run = Run.open(f"{location}/run")
    assert export_run(run, None, force=False) == f"{location}/run/export"
    assert pq.read_metadata(io.BytesIO(backend.read("run/export/data/pairs.parquet"))).num_rows == 40
    with pytest.raises(CaspoError, match="--force"):
        export_run(run, None, force=False)
    with pytest.raises(CaspoError, match="not a CASPO report"):
        write_report([run.uri], f"{location}/run/export/README.md")


def test_the_users_own_objects_are_neither_replaced_nor_deleted(location):
    run = Run(load_recipe("smoke"), Store(location))
    backend, job = run.store.backend, run.store.job("sft", {})
    for key in (
        "checkpoints/sft/mine.pt",
        f"{job.checkpoints}/{job.fingerprint[:12]}-zero0-ranks1/state",
        "summary.md",
    ):
        backend.write(key, b"mine")
    with pytest.raises(CaspoError, match=r"summary\.md was not written here by CASPO"):
        claim(run)
    job.clear_checkpoints()
    assert backend.keys("") == ["checkpoints/sft/mine.pt", "summary.md"]
