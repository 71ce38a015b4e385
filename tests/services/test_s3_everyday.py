from pathlib import Path

import caspo
from caspo.models.calibration import CALIBRATION, read_calibration
from caspo.models.folders import model_calibration, model_folder, model_identity
from caspo.runs.logs import logged
from caspo.runs.run import Run
from caspo.store.backend import open_backend
from tests.calibrated import calibration_with


def test_a_run_on_s3_is_listed_logged_cleaned_and_named_as_a_model(location, monkeypatch):
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    bucket = open_backend(location)
    bucket.put(Path(__file__).parents[1] / "stored/format-1/run", "first")
    run = Run.open(f"{location}/first")
    with logged(run, "run"):
        pass
    (log,) = bucket.keys("first/logs")
    assert bucket.read(log).endswith(b"Ended: done.\n")
    assert [(each.location, each.state) for each in caspo.list_runs(location)] == [(run.uri, "finished")]
    bucket.write(log, b"2027-01-01T00:00:00Z Started\n")
    assert caspo.open_run(run.uri).status.state == "running" and not caspo.plan_cleanup(location).size
    bucket.remove(log)
    assert caspo.plan_cleanup(location).apply() > 0
    assert [bucket.uri(key) for key in bucket.keys("") if key.endswith(".safetensors")] == [
        f"{run.model(1)}/model.safetensors"
    ]
    assert model_folder(run.uri) == model_folder(run.model(1))


def test_a_calibration_that_is_added_or_replaced_on_s3_reaches_the_folder_that_engines_load(location):
    bucket = open_backend(location)
    bucket.put(Path(__file__).parents[1] / "stored/format-1/run", "first")
    model = Run.open(f"{location}/first").model(1)
    identity = model_identity(model)
    assert read_calibration(model_folder(model)) is None
    for calibration in (calibration_with([1.0]), calibration_with([2.0])):
        open_backend(model).write(CALIBRATION, calibration.model_dump_json().encode())
        assert read_calibration(model_folder(model)) == model_calibration(model) == calibration
    assert model_identity(model) == identity
