import socket

import pytest

from caspo.cluster import kubeflow
from caspo.cluster.form import TrainingForm
from caspo.cluster.kubeflow import connect
from caspo.cluster.resolving import training_recipe as resolve
from caspo.core.errors import CaspoError
from tests.kubeflow.conftest import PIPELINES
from tests.kubeflow.dry_run import dry_run
from tests.kubeflow.submitting import run_submit

SMALL = (PIPELINES / "compiled" / "caspo-promote.yaml").read_text()


@pytest.fixture
def upload(kfp, tmp_path):
    def upload(edition, namespace=None):
        (tmp_path / "pipeline.yaml").write_text(f"# {edition}\n{SMALL}")
        with connect(kfp.url, namespace) as client:
            return client.upload("caspo-train", tmp_path / "pipeline.yaml", "About it.", "Its fields.")

    return upload


def test_uploading_again_changes_nothing(kfp, upload):
    assert upload("a").endswith("was uploaded")
    assert upload("a").endswith("is up to date")
    assert len(kfp.versions("caspo-train")) == 1


def test_a_rollback_becomes_the_newest_version_even_from_beyond_the_first_page(kfp, upload):
    for edition in "abcdea":
        upload(edition)
    assert len(kfp.versions("caspo-train")) == 6
    assert kfp.compiled("caspo-train").startswith("# a\n")


@pytest.mark.parametrize("contested", ["pipeline", "pipeline_version"])
def test_losing_a_race_to_another_uploader_is_no_error(kfp, upload, contested):
    def rival(kind):
        if kind == contested:
            kfp.before_creating = lambda kind: None
            upload("a")

    kfp.before_creating = rival
    assert upload("a").endswith("is up to date")
    assert len(kfp.versions("caspo-train")) == 1


def test_submit_starts_the_newest_version_with_parameters_that_the_pipeline_takes(kfp, upload):
    for edition in "abc":
        upload(edition)
    for _ in range(2):
        result = run_submit(
            kfp, "smoke", "--set", r"prompt=It's \boxed{}: {question}", "--set=rounds=2", "--gpus=2", "--nodes=3"
        )
    run = kfp.stored["run"][-1]
    assert result.stdout == run["run_id"] + "\n"
    assert kfp.files[run["pipeline_version_reference"]["pipeline_version_id"]].startswith("# c\n")
    assert len(kfp.stored["experiment"]) == 1
    parameters = run["runtime_config"]["parameters"]
    assert resolve(TrainingForm(**parameters)).prompt == r"It's \boxed{}: {question}"
    tasks = dry_run((PIPELINES / "compiled" / "caspo-train.yaml").read_text(), parameters)
    assert (tasks[0].inputs["gpus"], tasks[0].inputs["nodes"]) == (2, 3)


def test_a_recipe_file_travels_with_the_run(kfp, upload, tmp_path):
    upload("a")
    (tmp_path / "mine.yaml").write_text("extends: demo\nseed: 7\n")
    run_submit(kfp, str(tmp_path / "mine.yaml"), "--set=rounds=5")
    (tmp_path / "mine.yaml").unlink()
    recipe = resolve(TrainingForm(**kfp.stored["run"][0]["runtime_config"]["parameters"]))
    assert (recipe.name, recipe.seed, recipe.rounds) == ("mine", 7, 5)


@pytest.mark.parametrize(("state", "code"), [("SUCCEEDED", 0), ("FAILED", 1), ("CANCELED", 1)])
def test_wait_exits_with_the_runs_outcome(kfp, upload, monkeypatch, state, code):
    upload("a")
    monkeypatch.setattr(kubeflow, "POLL_SECONDS", 0)
    kfp.states = ["PENDING", "RUNNING", state]
    result = run_submit(kfp, "--wait")
    assert (result.exit_code, result.stdout.split()[-1]) == (code, state)


def test_multi_user_needs_the_token_and_the_profile(kfp, upload, monkeypatch):
    kfp.authorise = lambda token, namespace, *action: 401 if token != "ours" else 403 if namespace != "team" else None
    with pytest.raises(CaspoError, match=r"401.*KF_PIPELINES_TOKEN"):
        upload("a", "team")
    monkeypatch.setenv("KF_PIPELINES_TOKEN", "ours")
    upload("a", "team")
    with pytest.raises(CaspoError, match=r"403.*namespace"):
        run_submit(kfp)
    run_submit(kfp, "--namespace=team", "--service-account=caspo-runner")
    assert [(run["owner"], run["service_account"]) for run in kfp.stored["run"]] == [("team", "caspo-runner")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "no pipeline caspo-train in this KFP"),
        (["demo", "--set=ronds=2"], "Did you mean rounds"),
        (["demo", "--set=prompt=$${question}$$"], "recipe file"),
        (["--endpoint=localhost:8888"], "Give a URL"),
    ],
)
def test_a_bad_submission_starts_nothing(kfp, arguments, message):
    with pytest.raises(CaspoError, match=message):
        run_submit(kfp, *arguments)
    assert not kfp.stored["run"]


def test_a_server_that_is_down_is_named(kfp):
    with socket.socket() as closed, pytest.raises(CaspoError, match="did not answer"):
        closed.bind(("127.0.0.1", 0))
        run_submit(kfp, f"--endpoint=http://127.0.0.1:{closed.getsockname()[1]}")
