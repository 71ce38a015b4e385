import random
import shutil
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from caspo.core.errors import CaspoError
from caspo.models.folders import model_folder
from caspo.store import cache
from caspo.store.artifacts import Store
from caspo.store.backend import open_backend
from caspo.store.s3 import PART_BYTES
from tests.services.servers import BUCKET, free_ports

LARGE = random.Random(0).randbytes(2 * PART_BYTES + 5)


def publish(location, files, path="stage"):
    store = Store(location)
    with store.job(path, {}).drafting() as draft:
        for name, data in files.items():
            (draft.folder / name).parent.mkdir(exist_ok=True)
            (draft.folder / name).write_bytes(data)
    return store.require(path)


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("kind", ["folder", "s3"])
def test_s3_behaves_as_a_folder_does(kind, location, tmp_path):
    backend = open_backend(location + "/" if kind == "s3" else str(tmp_path / "store"))
    assert (backend.read("a/x"), backend.keys(""), backend.keys("a")) == (None, [], [])
    assert backend.create("a/x", b"first")
    assert not backend.create("a/x", b"first")
    assert not backend.create("a/x", b"second")
    backend.write("ab/é +%20#.txt", b"old")
    backend.write("ab/é +%20#.txt", b"")
    assert (backend.read("a/x"), backend.read("ab/é +%20#.txt")) == (b"first", b"")
    assert (backend.keys("a"), backend.keys("")) == (["a/x"], ["a/x", "ab/é +%20#.txt"])
    assert open_backend(backend.uri("a")).read("x") == b"first"
    backend.delete("a")
    backend.delete("never")
    assert backend.keys("") == ["ab/é +%20#.txt"]


def test_a_bucket_can_be_the_root():
    backend = open_backend(f"s3://{BUCKET}")
    backend.write("top", b"1")
    assert "top" in backend.keys("")
    assert (backend.uri(), backend.uri("top")) == (f"s3://{BUCKET}", f"s3://{BUCKET}/top")


def test_large_files_travel_in_parts(location, s3_relay):
    files = {"weights": LARGE, "empty": b"", "deep/er": b"x"}
    assert contents(publish(location, files).fetch()) == files
    parts = [method for method, path in s3_relay.requests if "/weights" in path]
    assert (parts.count("PUT"), parts.count("GET")) == (3, 3)


def test_listings_are_paged(location, seaweed):
    backend, names = open_backend(location), [f"many/{number:04d}" for number in range(1005)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: backend.write(name, b""), names))
    assert seaweed.client.list_objects_v2(Bucket=BUCKET, Prefix=location.split("/")[-1] + "/many/")["IsTruncated"]
    assert backend.keys("many") == names


def test_of_attempts_that_race_one_stands_whole(location, s3_relay):
    together = threading.Barrier(4, timeout=30)

    def hold_until_all_have_looked(method, path):
        if method == "PUT" and path.endswith("manifest.json"):
            together.wait()

    s3_relay.fault = hold_until_all_have_looked
    with ThreadPoolExecutor(4) as pool:
        seen = list(pool.map(lambda data: publish(location, {"a": data, "b": data}), [b"1", b"2", b"3", b"4"]))
    assert len({artifact.manifest.digest for artifact in seen}) == 1
    assert len(set(contents(seen[0].fetch()).values())) == 1
    assert len(open_backend(location).keys("")) == 3


def test_a_put_whose_reply_is_lost_still_counts(location, s3_relay):
    left = s3_relay.fail("lose the reply", "PUT")
    assert open_backend(location).create("key", b"mine")
    assert not left
    left = s3_relay.fail("lose the reply", "PUT", "manifest.json")
    assert contents(publish(location, {"a": b"1"}).fetch()) == {"a": b"1"}
    assert not left


def test_broken_transfers_are_repeated(location, s3_relay):
    left = s3_relay.fail("lose the reply", "POST", "uploadId")
    artifact = publish(location, {"weights": LARGE})
    assert not left
    left = s3_relay.fail("cut the reply", "GET", "weights", times=7)
    assert contents(artifact.fetch()) == {"weights": LARGE}
    assert not left
    left = s3_relay.fail("cut the reply", "GET", "manifest.json")
    assert Store(location).require("stage").manifest == artifact.manifest
    assert not left


def test_altered_and_missing_objects_are_refused_until_restored(location):
    artifact = publish(location, {"a": b"right"})
    artifact.backend.write(f"{artifact.prefix}/a", b"wrong")
    with pytest.raises(CaspoError, match="/a is missing or was altered"):
        artifact.fetch()
    artifact.backend.delete(artifact.prefix)
    with pytest.raises(CaspoError, match="/a is missing or was altered"):
        artifact.fetch()
    artifact.backend.write(f"{artifact.prefix}/a", b"right")
    assert contents(artifact.fetch()) == {"a": b"right"}


def test_a_damaged_copy_is_downloaded_again(location):
    artifact = publish(location, {"a": b"right"})
    for fetch in (artifact.fetch, lambda: open_backend(artifact.uri).fetch("", {"a": ""})):
        (fetch() / "a").write_bytes(b"wrong")
        assert contents(fetch()) == {"a": b"right"}


def test_weights_are_downloaded_once_whatever_comes_to_lie_beside_them(location, s3_relay):
    artifact = publish(location, {"weights": b"heavy"})
    folders = [artifact.fetch(beside=["note"])]
    for note in (b"first", b"second"):
        artifact.backend.write(f"{artifact.prefix}/note", note)
        folders.append(artifact.fetch(beside=["note"]))
    assert [contents(folder).get("note") for folder in folders] == [None, b"first", b"second"]
    assert {contents(folder)["weights"] for folder in folders} == {b"heavy"}
    assert sum(method == "GET" and path.endswith("/weights") for method, path in s3_relay.requests) == 1
    shutil.rmtree(folders[0].parent)  # as when the cache makes room
    assert contents(artifact.fetch(beside=["note"])) == {"weights": b"heavy", "note": b"second"}


def test_processes_share_one_download(location, s3_relay):
    publish(location, {"weights": LARGE})
    code = f"from caspo.store.artifacts import Store; Store({location!r}).require('stage').fetch()"
    processes = [subprocess.Popen([sys.executable, "-c", code]) for _ in range(3)]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert sum(method == "GET" and path.endswith("/weights") for method, path in s3_relay.requests) == 3


def test_the_cache_stays_under_its_limit_but_spares_what_is_in_use(location, monkeypatch):
    monkeypatch.setattr(cache, "LARGE_BYTES", 1000)
    monkeypatch.setenv("CASPO_CACHE_GB", "0.0000041")
    models = [publish(location, {"weights": bytes([number]) * 1000}, f"round-{number}") for number in range(7)]
    code = f"from caspo.store.artifacts import Store; print(Store({location!r}).require('round-0').fetch()); input()"
    with subprocess.Popen([sys.executable, "-uc", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        assert other.stdout.readline()
        for model in models[1:]:
            root = model.fetch().parents[1]
        other.communicate(b"\n")
    assert sorted(path.read_bytes()[0] for path in root.rglob("weights")) == [0, 4, 5, 6]
    assert contents(models[1].fetch()) == {"weights": b"\1" * 1000}
    assert sorted(path.read_bytes()[0] for path in root.rglob("weights")) == [1, 4, 5, 6]


def test_the_cache_limits_its_entries_too(location, monkeypatch):
    monkeypatch.setattr(cache, "MAX_ENTRIES", 3)
    monkeypatch.setattr(cache, "_HELD_SMALL", 1)
    folders = [publish(location, {"a": b"1"}, f"shard-{number}").fetch() for number in range(5)]
    assert [folder.exists() for folder in folders] == [False, False, True, True, True]


def test_a_plain_model_folder_is_followed_as_it_changes(location, seaweed, s3_relay):
    backend = open_backend(location)

    def fetch():
        return contents(backend.fetch("", dict.fromkeys(backend.keys(""), "")))

    seaweed.client.put_object(Bucket=BUCKET, Key=location.split("/")[-1] + "/marker/")
    backend.write("config.json", b"{}")
    backend.write("old/model.safetensors", b"0")
    backend.write("model.safetensors", b"1")
    assert (model_folder(location) / "model.safetensors").read_bytes() == b"1"
    s3_relay.requests.clear()
    assert len(fetch()) == 3
    assert all("list-type" in path for _, path in s3_relay.requests)
    backend.write("model.safetensors", b"2")
    backend.delete("old")
    assert fetch() == {"config.json": b"{}", "model.safetensors": b"2"}


@pytest.mark.parametrize("name", ["../outside", "a/../../outside", "/outside", "a//b", "."])
def test_a_key_cannot_leave_the_cache(name, location, tmp_path):
    with pytest.raises(CaspoError, match="cannot be a file's name"):
        open_backend(location).fetch("", {name: ""})
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("changes", "remedy"),
    [
        ({"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}, "Set AWS_ACCESS_KEY_ID"),
        ({"AWS_SECRET_ACCESS_KEY": "wrong"}, "Check AWS_ACCESS_KEY_ID"),
        ({"AWS_ACCESS_KEY_ID": "reader"}, "may list, read, write"),
        ({"AWS_PROFILE": "absent"}, "S3 is not set up"),
        ({"AWS_ENDPOINT_URL": "127.0.0.1"}, "S3 is not set up"),
        ({"CASPO_CACHE": "/dev/null"}, "Set CASPO_CACHE to a writable folder"),
        ({"CASPO_S3_PATIENCE": "long"}, "CASPO_S3_PATIENCE is 'long'"),
    ],
)
def test_faults_of_set_up_name_their_remedy(changes, remedy, location, monkeypatch):
    for name, value in changes.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(CaspoError, match=remedy):
        publish(location, {"a": b"1"}).fetch()


def test_a_missing_bucket_is_not_taken_for_a_missing_key():
    backend = open_backend("s3://no-such-bucket/run")
    for action in (lambda: backend.read("key"), lambda: backend.keys(""), lambda: backend.create("key", b"")):
        with pytest.raises(CaspoError, match="Create the bucket"):
            action()
    with pytest.raises(CaspoError, match="names no bucket"):
        open_backend("s3://")


def test_an_endpoint_that_is_closed_or_silent_is_given_up(location, monkeypatch):
    monkeypatch.setenv("CASPO_S3_PATIENCE", "0")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        for port in (*free_ports(1), silent.getsockname()[1]):
            monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{port}")
            with pytest.raises(CaspoError, match="that the service is up"):
                open_backend(location).read("key")


def test_a_restart_of_the_server_is_ridden_out(location, seaweed):
    earlier = publish(location, {"a": b"1" * 5000}, "earlier")
    seaweed.stop()
    with ThreadPoolExecutor() as pool:
        found = pool.submit(Store(location).find, "earlier")
        fetched, later = pool.submit(earlier.fetch), pool.submit(publish, location, {"weights": LARGE})
        seaweed.start().wait()
    assert found.result().manifest == earlier.manifest
    assert contents(fetched.result()) == {"a": b"1" * 5000}
    assert contents(later.result().fetch()) == {"weights": LARGE}
