import json
import stat
from pathlib import Path

import pytest

from caspo.core.errors import CaspoError
from caspo.core.records import Problem, Solution, Span, Step
from caspo.store.artifacts import Store
from caspo.store.cache import Cache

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


def publish(store, path, *inputs, **settings):
    with store.job(path, settings, map(store.require, inputs)).drafting():
        pass


def test_an_artifact_is_refused_once_any_ancestor_has_been_redone_with_another_result(store):
    for path, *inputs in [("a",), ("b", "a"), ("c", "b"), ("apart",)]:
        publish(store, path, *inputs)
    assert store.find("c")
    store.backend.delete("a")
    assert not store.find("a") and store.find("c")
    publish(store, "a", edited=True)
    for reader in (store, Store(store.backend.uri())):
        assert reader.find("a") and reader.find("apart")
        with pytest.raises(CaspoError, match="/b was made from an earlier a"):
            reader.require("c")
    store.backend.delete("a")
    publish(store, "a")
    assert store.find("c")


def test_ancestors_are_read_once(store, monkeypatch):
    for number in range(20):
        publish(store, f"s{number}", *(f"s{earlier}" for earlier in range(number)))
    fresh, reads = Store(store.backend.uri()), []
    monkeypatch.setattr(fresh.backend, "read", lambda key: reads.append(key) or store.backend.read(key))
    for _ in range(5):
        fresh.require("s19")
    assert len(reads) == 19 + 5


def test_the_cache_makes_room_only_from_its_own_entries(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/notes").write_text("mine")
    Cache(tmp_path, limit_bytes=0).make_room(1)
    assert [path.name for path in (tmp_path / "mine").iterdir()] == ["notes"]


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
