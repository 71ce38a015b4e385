import shutil
import threading
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from caspo.models.registered import resolve_model_uri
from caspo.runs.ownership import claim
from caspo.stages.register import register
from caspo.store.artifacts import Store
from caspo.store.mlflow.connection import database, mlflow_client
from caspo.tracking.live import live_curves
from caspo.tracking.sync import sent, sync
from tests.registry.runs import add_round, begin_run, make_run, right


def runs_in(client, experiment="caspo"):
    """By name, which no two may share."""
    found = client.search_runs([client.get_experiment_by_name(experiment).experiment_id])
    named = {each.info.run_name: each for each in found}
    assert len(named) == len(found)
    return named


def history(client, run, key):
    return sorted((each.step, each.value) for each in client.get_metric_history(run.info.run_id, key))


def with_settings(run, **settings):
    return replace(run, recipe=run.recipe.model_copy(update=settings), store=Store(run.uri))


def test_a_run_is_sorted_by_its_best_round_and_not_its_last(client):
    sync(make_run("run", right(100), right(120), right(20)))
    parent = runs_in(client)["run"]
    assert parent.data.metrics["validation.accuracy"] == 0.6
    assert history(client, parent, "each_round.validation.accuracy") == [(0, 0.5), (1, 0.6), (2, 0.1)]


@pytest.mark.parametrize("marked", [True, False], ids=["marked", "sent by the first release"])
def test_a_redone_stage_leaves_no_old_figure(client, marked):
    run = make_run("run", right(0, 4), right(3, 4))
    sync(run)
    before = runs_in(client)
    client.set_tag(before["run"].info.run_id, "mlflow.note.content", "My note")
    for each in [] if marked else before.values():
        for tag in ("caspo.parts", "caspo.complete"):
            client.delete_tag(each.info.run_id, tag)
    shutil.rmtree("run/round-1")
    add_round(run, 1, right(0, 4))
    sync(run)
    now = runs_in(client)
    assert [now[name].data.metrics["validation.accuracy"] for name in ("run", "round-1")] == [0, 0]
    assert history(client, now["run"], "validation.accuracy") == [(0, 0), (1, 0)]
    assert now["round-0"].info.run_id == before["round-0"].info.run_id
    assert {now[name].data.tags["mlflow.parentRunId"] for name in ("round-0", "round-1")} == {now["run"].info.run_id}
    assert now["run"].data.tags["mlflow.note.content"] == "My note"


def test_parameters_follow_a_correction_that_does_work_but_not_one_that_is_refused(client):
    failed = begin_run("run", 1, range(4))
    claim(failed)
    assert not failed.store.job("round-0/validate", {}).done()
    sync(failed, "FAILED")
    corrected = with_settings(failed, seed=7)
    claim(corrected)
    sync(corrected)
    assert (runs_in(client)["run"].data.params["seed"], runs_in(client)["run"].info.status) == ("42", "FAILED")
    assert not corrected.store.job("round-0/validate", {}).done()
    sync(corrected)
    assert runs_in(client)["run"].data.params["seed"] == "7"


@pytest.mark.parametrize("deleted", [["run"], ["round-1"], ["run", "round-0", "round-1"], "the experiment"])
def test_a_failed_run_that_was_deleted_in_mlflow_can_be_repeated_and_registered(client, deleted):
    run = make_run("run", right(1, 4), right(2, 4))
    sync(run, "FAILED")
    before = runs_in(client)
    if deleted == "the experiment":
        client.delete_experiment(before["run"].info.experiment_id)
    else:
        for name in deleted:
            client.delete_run(before[name].info.run_id)
    register(run)
    now = runs_in(client)
    assert now.keys() == before.keys() and now["run"].data.metrics["validation.accuracy"] == 0.5
    assert client.get_model_version("maths", "1").run_id == now["round-1"].info.run_id


def test_a_new_database_at_the_same_address_gets_everything(client, empty_database):
    run = make_run("run", right(1, 4), right(2, 4))
    sync(run, "FINISHED")
    shutil.copy(empty_database, "mlflow.db")
    sync(run, "FINISHED")
    assert {name: each.info.status for name, each in runs_in(client).items()} == dict.fromkeys(
        ("run", "round-0", "round-1"), "FINISHED"
    )


def test_a_server_that_denies_access_to_unknown_runs_gets_its_own(client, empty_database, monkeypatch):
    from mlflow.utils.rest_utils import verify_rest_response

    def guarded(self, run_id):
        if run_id in elsewhere:
            verify_rest_response(SimpleNamespace(status_code=403, text="Permission denied", headers={}), "runs/get")
        return get_run(self, run_id)

    run, get_run = make_run("run", right(1, 4)), type(client).get_run
    sync(run)
    elsewhere = set(sent(run).runs.values())
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{Path(shutil.copy(empty_database, 'team.db')).resolve()}")
    monkeypatch.setattr(type(client), "get_run", guarded)
    sync(run)
    assert runs_in(mlflow_client()).keys() == {"run", "round-0"}


def test_another_address_or_folder_makes_no_second_run_but_a_copy_does(client, monkeypatch, tmp_path):
    run = make_run("run", right(1, 4))
    sync(run)
    first = sent(run).runs
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path}/./mlflow.db")
    moved = replace(run, store=Store(shutil.move("run", "moved")))
    sync(moved)
    assert (sent(moved).runs, runs_in(client)["run"].data.tags["caspo.out"]) == (first, moved.uri)
    copy = replace(run, store=Store(shutil.copytree("moved", "copy")))
    sync(copy)
    assert not set(sent(copy).runs.values()) & set(first.values())


@pytest.mark.parametrize("name", ["a?b", "a#b %41"])
def test_everything_stays_in_a_working_folder_of_any_name(client, empty_database, monkeypatch, tmp_path, name):
    Path("mlflow.db").unlink()
    Path(name).mkdir()
    monkeypatch.chdir(name)
    monkeypatch.delenv("MLFLOW_TRACKING_URI")
    assert database() == Path(shutil.copy(empty_database, tmp_path / name))
    run = make_run("run", right(1, 4), right(2, 4))
    register(run)
    run.store.backend.write("report.html", b"page")
    sync(run, "FINISHED")
    assert resolve_model_uri("models:/maths@candidate") == run.model(1)
    assert [path.read_text() for path in Path("mlruns").rglob("report.html")] == ["page"]
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_ctrl_c_while_the_database_is_made_leaves_none_that_is_broken(monkeypatch, tmp_path):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    with monkeypatch.context() as impatient, pytest.raises(KeyboardInterrupt):
        impatient.setattr("alembic.runtime.migration.HeadMaintainer.update_to_step", interrupt)
        mlflow_client()
    assert not list(tmp_path.iterdir())
    assert [each.name for each in mlflow_client().search_experiments()] == ["Default"]


def test_runs_of_one_recipe_get_names_of_their_own(client):
    for out in ("a/first", "b/first", "run-2"):
        sync(make_run(out, right(1, 4)))
    names = {each.info.run_name for each in client.search_runs(["1"])} - {"round-0"}
    assert {"run/first", "run-2"} < names and len(names) == 3


@pytest.mark.parametrize("before_the_kill", [[0.5], [0.5, 0.25], [0.5, 0.3, 0.2]])
def test_live_curves_hold_each_update_once_after_a_resume(client, before_the_kill):
    run = begin_run("run", 1, range(4))
    add_round(run, 0, right(1, 4))

    def train(*losses):
        with live_curves(run, 1) as watch:
            watch([{"loss": loss} for loss in losses])
        return runs_in(client)["round-1"]

    first = train(*before_the_kill)
    assert (first.info.status, history(client, first, "train.loss")) == ("RUNNING", list(enumerate(before_the_kill, 1)))
    sync(run, "KILLED")
    assert runs_in(client)["round-1"].info.status == "KILLED"
    train(0.5, 0.25)
    add_round(run, 1, right(2, 4))
    last = runs_in(client)["round-1"]
    assert (last.info.status, history(client, last, "train.loss")) == ("FINISHED", [(1, 0.5), (2, 0.25)])
    assert (last.info.run_id == first.info.run_id) == (0.3 not in before_the_kill)


def test_live_curves_that_the_finished_round_contradicts_are_replaced(client):
    run = begin_run("run", 1, range(4))
    add_round(run, 0, right(1, 4))
    with live_curves(run, 1) as watch:
        watch([{"loss": 0.7}])
    add_round(run, 1, right(2, 4))
    assert history(client, runs_in(client)["round-1"], "train.loss") == [(1, 0.5), (2, 0.25)]


def test_training_does_not_wait_for_an_mlflow_that_hangs_and_then_fails(client, monkeypatch, capsys):
    def hang(*_):
        asked.set()
        released.wait(30)
        raise ConnectionError("no reply")

    asked, released = threading.Event(), threading.Event()
    monkeypatch.setattr(type(client), "get_experiment_by_name", hang)
    with live_curves(begin_run("run", 1, range(4)), 1) as watch:
        watch([{"loss": 1.0}])
        assert asked.wait(30)
        watch([{"loss": 1.0}, {"loss": 0.5}])
        assert not capsys.readouterr().err
        released.set()
    assert capsys.readouterr().err.count("no live curves") == 1
