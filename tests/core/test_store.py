import json
import stat
from pathlib import Path

import pytest

from caspo.errors import CaspoError
from caspo.records import Problem, Solution, Span, Step
from caspo.store.artifacts import Store

PROBLEMS = [Problem("1", "Why\u2028é?", "025"), Problem("2", "How?", "1/2", "Thus.")]


@pytest.fixture
def store(tmp_path):
    return Store(str(tmp_path))


def make(store, records=PROBLEMS, **settings):
    with store.job("stage", settings).drafting() as draft:
        draft.write("rows", records)
    return store.require("stage")


@pytest.mark.parametrize(
    "records",
    [
        PROBLEMS,
        [],
        [
            Solution("p", 0, [1], [], "overlong"),
            Solution("p", 1, [1], [Step("a", [2], 0.1, 1e-300, Span("b", [3]), "wrong")], "end"),
        ],
    ],
)
def test_records_come_back_as_written(store, records):
    assert list(make(store, records).read("rows", type(records[0]) if records else Problem)) == records


def test_a_failed_attempt_leaves_nothing_and_a_finished_one_is_skipped(store):
    job = store.job("stage", {"rate": 1})
    with pytest.raises(OSError), job.drafting() as draft:
        draft.write("rows", PROBLEMS)
        raise OSError("Input/output error")
    assert (job.done(), store.backend.keys("")) == (False, [])
    make(store, rate=1)
    assert job.done()


def test_a_result_of_other_settings_or_inputs_is_neither_reused_nor_overwritten(store):
    made = make(store, train={"rate": 1})
    with pytest.raises(CaspoError, match=r"train\.rate was 1 and is now 2"):
        store.job("stage", {"train": {"rate": 2}}).done()
    with pytest.raises(CaspoError, match="inputs have changed"):
        store.job("stage", {"train": {"rate": 1}}, [made]).done()
    assert store.require("stage") == made


def test_of_two_attempts_the_first_to_finish_stands_whole(store):
    with store.job("stage", {}).drafting() as slower:
        slower.write("rows", PROBLEMS[:1])
        make(store)
    assert list(store.require("stage").read("rows", Problem)) == PROBLEMS
    assert len(store.backend.keys("stage")) == 2


def test_an_altered_file_is_refused(store):
    file = Path(make(store).uri) / "rows.parquet"
    file.write_bytes(file.read_bytes()[:-1])
    with pytest.raises(CaspoError, match=r"rows\.parquet is missing or was altered"):
        list(store.require("stage").read("rows", Problem))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "Upgrade"),
        ({"folder": ".."}, "damaged"),
        ({"files": {"a/../../b": ""}}, "damaged"),
        ({"files": {"/b": ""}}, "damaged"),
    ],
)
def test_a_newer_manifest_or_one_that_points_outside_is_refused(store, change, message):
    store.backend.write("stage/manifest.json", json.dumps(make(store).manifest.model_dump() | change).encode())
    with pytest.raises(CaspoError, match=message):
        store.find("stage")


def test_a_file_saved_for_its_owner_alone_becomes_readable_to_other_users(store, tmp_path):
    tmp_path.chmod(0o755)
    with store.job("model", {}).drafting() as draft:
        (draft.folder / "model.safetensors").touch(0o600)
    assert (store.require("model").fetch() / "model.safetensors").stat().st_mode & stat.S_IROTH
