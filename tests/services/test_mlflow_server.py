import json
import subprocess
import sys
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from caspo.core.errors import CaspoError
from caspo.models.registered import resolve_model_uri
from caspo.registry.promotion import promote
from caspo.stages.register import register
from caspo.tracking.sync import mlflow_client, sent, sync, try_sync
from tests.registry.runs import add_round, begin_run, make_run, right

WITHOUT_HEAVY_LIBRARIES = """
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "sqlalchemy", "alembic", "pandas", "flask", "scipy"]))
import typer
from caspo.cli.registry import promote
from caspo.stages.register import register
from caspo.runs.run import Run
register(Run.open(sys.argv.pop(1)))
typer.run(promote)
"""


@pytest.fixture
def name(mlflow_relay):
    return f"model-{uuid.uuid4().hex}"


def versions(name):
    return [each.version for each in mlflow_client().search_model_versions(f"name = '{name}'")]


@pytest.mark.parametrize("store", ["s3", "folder"])
def test_the_champion_answers_through_pyfunc(store, name, location, tiny_model):
    import mlflow

    run = make_run(location if store == "s3" else "run", right(1, 4), right(2, 4), weights=tiny_model, name=name)
    register(run)
    promote(name, 0.02)
    assert resolve_model_uri(f"models:/{name}@champion") == run.model(1)
    if store == "s3":
        assert mlflow_client().get_model_version(name, "1").source == run.model(1)
    (answer,) = mlflow.pyfunc.load_model(f"models:/{name}@champion").predict(["2 + 2?"])
    assert (answer["strategy"], answer["paths"]) == ("cat", 3)


def test_registering_and_promoting_need_no_heavy_library(name, location):
    register(make_run(f"{location}/old", right(80), right(100), name=name))
    promote(name, 0.02)
    run = make_run(f"{location}/new", right(80), right(120), name=name)
    run.store.backend.write("recipe.json", run.recipe.model_dump_json().encode())
    command = [sys.executable, "-c", WITHOUT_HEAVY_LIBRARIES, run.uri, name, "--json"]
    decision = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    assert (decision["outcome"], decision["champion"], decision["former_champion"]) == ("promoted", "2", "1")


def test_a_retry_after_a_lost_reply_leaves_one_version(name, location, mlflow_relay):
    run = make_run(location, right(1, 4), right(2, 4), name=name)
    mlflow_relay.fail("lose the reply", "POST", "model-versions/create")
    with pytest.raises(CaspoError, match="run again"):
        register(run)
    assert versions(name) == ["1"]
    register(run)
    assert versions(name) == ["1"]
    assert resolve_model_uri(f"models:/{name}@candidate") == run.model(1)


def test_attempts_that_race_leave_one_version(name, location, mlflow_relay):
    run, together = make_run(location, right(1, 4), right(2, 4), name=name), threading.Barrier(2, timeout=5)
    sync(run)

    def keep_in_step(method, path):
        if method == "POST" and path.endswith(("/create", "/alias")):
            with suppress(threading.BrokenBarrierError):  # one may be so late that it finds the alias set
                together.wait()

    mlflow_relay.fault = keep_in_step
    with ThreadPoolExecutor() as pool:
        list(pool.map(register, [run, run]))
    assert versions(name) == ["1"]
    assert resolve_model_uri(f"models:/{name}@candidate") == run.model(1)


def test_an_outage_loses_no_metrics_and_registering_waits_for_a_rerun(name, location, mlflow_relay, capsys):
    run = begin_run(location, 2, range(4), name)
    add_round(run, 0, right(1, 4))
    try_sync(run)
    add_round(run, 1, right(2, 4))
    # The server goes away in the middle of a round's figures.
    mlflow_relay.fail("down", "POST", "runs/set-tag", times=99)
    try_sync(run)
    mlflow_relay.fault = lambda *_: "down"
    add_round(run, 2, right(3, 4))
    try_sync(run)
    assert capsys.readouterr().err.count("MLflow was not updated") == 2
    with pytest.raises(CaspoError, match="that the server is up"):
        register(run)
    mlflow_relay.fault = lambda *_: None
    register(run)

    def history(which, key):
        return sorted(
            (each.step, each.value) for each in mlflow_client().get_metric_history(sent(run).runs[which], key)
        )

    assert history("parent", "validation.accuracy") == [(0, 0.25), (1, 0.5), (2, 0.75)]
    for which in ("round-1", "round-2"):
        assert history(which, "train.loss") == [(1, 0.5), (2, 0.25)]
    assert versions(name) == ["1"]


def test_the_same_server_at_another_address_gets_no_second_run(name, location, mlflow_server, monkeypatch):
    run = begin_run(location, 1, range(4), name)
    add_round(run, 0, right(1, 4))
    sync(run)
    first = sent(run).runs
    monkeypatch.setenv("MLFLOW_TRACKING_URI", mlflow_server.environment["MLFLOW_TRACKING_URI"])
    add_round(run, 1, right(2, 4))
    sync(run)
    assert first.items() < sent(run).runs.items()


def test_a_champion_in_a_folder_answers_after_its_run_has_moved(name, tiny_model, tmp_path):
    import mlflow

    register(make_run("run", right(1, 4), right(2, 4), weights=tiny_model, name=name))
    (tmp_path / "run").rename(tmp_path / "moved")
    assert promote(name, 0.02).outcome == "promoted"
    assert len(mlflow.pyfunc.load_model(f"models:/{name}@champion").predict(["2 + 2?"])) == 1


def test_a_password_in_the_uri_is_not_shown(name, mlflow_relay, monkeypatch):
    mlflow_relay.fault = lambda *_: "down"
    monkeypatch.setenv("MLFLOW_TRACKING_URI", mlflow_relay.url.replace("//", "//user:hunter2@"))
    with pytest.raises(CaspoError, match=mlflow_relay.url) as raised:
        promote(name, 0.02)
    assert "hunter2" not in str(raised.value)
