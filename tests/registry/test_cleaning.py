import io
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import caspo as api
from caspo.models.calibration import CALIBRATION
from caspo.models.folders import model_folder
from caspo.runs.logs import logged
from caspo.runs.ownership import record_recipe
from caspo.runs.run import Run
from caspo.store.artifacts import Store
from caspo.tracking.sync import sync

STORED = Path(__file__).parents[1] / "stored/format-1"


@pytest.fixture
def run(client):
    """Its best round is 1, so the warm-up's weights can go."""
    shutil.copytree(STORED, ".", dirs_exist_ok=True)
    return Run.open("run")


def files():
    return {path for path in Path("run").rglob("*") if path.is_file() and not path.name.startswith(".")}


def test_only_the_unneeded_weights_go_and_the_run_is_still_finished(run, caspo, monkeypatch):
    for name in (f"{run.model(0)}/mine.safetensors", "run/sft/model.safetensors"):
        Path(name).write_text("mine")
    before = files()
    for reply, status in [("", 2), ("n\n", 0)]:
        monkeypatch.setattr("sys.stdin", io.StringIO(reply))
        assert (caspo("clean", "run")[0], caspo("clean", "run", "--dry-run", "--yes")[0], files()) == (
            status,
            0,
            before,
        )
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    assert "keep: it is the best round" in caspo("clean", "run")[1]
    assert [path.resolve() for path in before - files()] == [Path(run.model(0), "model.safetensors")]
    made = run.store.artifacts()
    for command in (["run", "run/recipe.json", "--out", "run"], ["report", "run"], ["export", "run"]):
        assert caspo(*command)[0] == 0
    assert run.store.artifacts() == made and "nothing to delete" in caspo("clean", "run")[1]
    with pytest.raises(api.CaspoError, match="`caspo clean` deleted"):
        model_folder(run.model(0))


def test_a_study_does_not_copy_cleaned_weights(run):
    api.plan_cleanup("run").apply()
    warmed = run.store.require("sft").manifest
    job = replace(Store("other", [run.store]).job("sft", {}), settings=warmed.settings, inputs=warmed.inputs)
    assert job.fingerprint == warmed.fingerprint and not job.done()


def test_a_version_that_was_registered_after_the_plan_is_spared_even_if_its_run_moves(run, client):
    plan = api.plan_cleanup("run")
    client.create_registered_model("old")
    client.create_model_version("old", Path(run.model(0)).as_uri())
    assert plan.size and plan.apply() == 0
    assert api.plan_cleanup(shutil.move("run", "moved")).weights[0].kept_because == "it is models:/old/1"


def test_the_model_that_a_run_elsewhere_starts_from_is_spared_until_that_run_is_gone(run):
    record_recipe(Run(run.recipe.model_copy(update={"model": run.model(0)}), Store("elsewhere")))
    assert api.plan_cleanup("run").weights[0].kept_because.endswith("elsewhere uses it")
    shutil.rmtree("elsewhere")
    assert api.plan_cleanup("run").size


def test_a_run_in_progress_is_left_whole(run):
    plan = api.plan_cleanup("run")
    with logged(run, "run"):
        assert plan.apply() == 0
    with run.store.backend.exclusively(), pytest.raises(api.CaspoError, match="Another run"):
        plan.apply()
    Path("run/recipe.json").write_text(json.dumps(run.recipe.model_dump(mode="json") | {"rounds": 2}))
    assert plan.apply() == 0 and "stopped" in api.plan_cleanup("run").skipped[run.uri]


def test_a_stage_that_is_linked_from_another_run_is_spared(run):
    Path("run/sft").symlink_to(Path(shutil.move("run/sft", "shared")).resolve())
    assert api.plan_cleanup("run").size == 0


def test_nothing_is_guessed_of_an_mlflow_that_cannot_be_asked(run, empty_database, monkeypatch, caspo):
    sync(run)
    before = files()
    assert api.plan_cleanup("run").size
    Path("mlflow.db").rename("first.db")
    monkeypatch.delenv("MLFLOW_TRACKING_URI")
    assert "not the one at hand" in caspo("clean", "run", "--yes")[1]
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{Path(shutil.copy(empty_database, 'other.db')).resolve()}")
    assert "not the one at hand" in caspo("clean", "run", "--yes")[1]
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "no-such-kind://mlflow")
    assert (caspo("clean", "run", "--yes")[0], files()) == (2, before)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{Path('first.db').resolve()}")
    assert api.plan_cleanup("run").size


def test_fitted_confidence_is_kept(run):
    Path(run.model(1), CALIBRATION).write_text("fitted")
    assert api.plan_cleanup("run").apply() and Path(run.model(1), CALIBRATION).read_text() == "fitted"
