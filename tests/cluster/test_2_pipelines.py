"""The pipelines that the hook uploaded, with each task as a pod, through the bundled S3 and MLflow."""

import copy
import json
from collections import Counter
from types import SimpleNamespace

import pytest

from tests.cluster import kube, model
from tests.cluster.conftest import NAMESPACE
from tests.kubeflow.driver import TaskFailed
from tests.kubeflow.submitting import run_submit

SETTINGS = ["model=s3://caspo/models/smollm2", "rounds=2", "shards=2"]


def submit(kfp, pods, *arguments):
    run_id = run_submit(kfp, *arguments).stdout.strip()
    run = kfp.stored["run"][-1]
    assert run["run_id"] == run_id
    compiled = kfp.files[run["pipeline_version_reference"]["pipeline_version_id"]]
    return pods.run(compiled, run["runtime_config"]["parameters"], run_id)


def out_of(pods):
    return pods.output(pods.last("preflight"))["parameterValues"]["out_uri"]


def read(s3, pods, name):
    return s3.get_object(Bucket="caspo", Key=f"{out_of(pods).removeprefix('s3://caspo/')}/{name}")["Body"].read()


def tracked(mlflow, pods):
    experiment = mlflow.get_experiment_by_name("caspo").experiment_id
    (run,) = mlflow.search_runs([experiment], f"tags.`caspo.out` = '{out_of(pods)}'")
    return run


@pytest.fixture(scope="module")
def trained(kfp, s3, mlflow):
    """A run that loses its first generation pods, and is then submitted again."""
    for file in model.files():
        s3.upload_file(str(file), "caspo", f"models/smollm2/{file.name}")
    arguments, broken = [f"--set={each}" for each in SETTINGS], kube.Pods(NAMESPACE, lose="generate")
    with pytest.raises(TaskFailed, match="generate was lost"):
        submit(kfp, broken, *arguments)
    status, warm_up = tracked(mlflow, broken).info.status, read(s3, broken, "sft/manifest.json")
    pods = submit(kfp, kube.Pods(NAMESPACE), *arguments)
    summary = json.loads(read(s3, pods, "summary.json"))
    return SimpleNamespace(broken=broken, status=status, warm_up=warm_up, pods=pods, summary=summary)


def test_a_failed_run_is_marked_and_resumes_when_submitted_again(trained, s3, mlflow):
    assert trained.status == "FAILED"
    assert out_of(trained.broken) == out_of(trained.pods)
    assert read(s3, trained.pods, "sft/manifest.json") == trained.warm_up
    assert "% right" in trained.broken.logs[trained.broken.last("validate").folder]
    again = next(task for task in trained.pods.tasks if task.name == "validate")
    assert "% right" not in trained.pods.logs[again.folder]
    assert tracked(mlflow, trained.pods).info.status == "FINISHED"


def test_two_rounds_train_on_pairs_from_two_shards(trained, s3):
    counts = Counter(task.name for task in trained.pods.tasks)
    assert (counts["generate"], counts["critique"], counts["train"], counts["evaluate"]) == (4, 4, 2, 2)
    assert counts["calibrate"] == 1
    rounds = trained.summary["rounds"]
    assert [each["round"] for each in rounds] == [0, 1, 2]
    assert all(sum(each["pairs"].values()) and each["trained_tokens"] for each in rounds[1:])
    folders = ["sft", "round-1/train", "round-2/train"]
    weights = {
        json.loads(read(s3, trained.pods, f"{each}/manifest.json"))["files"]["model.safetensors"] for each in folders
    }
    assert len(weights) == 3


def test_the_runs_page_gets_metrics_the_summary_and_the_report(trained, s3):
    task = trained.pods.last("report")
    assert (trained.pods.folder(task) / "summary").read_bytes() == read(s3, trained.pods, "summary.md")
    assert (trained.pods.folder(task) / "page").read_bytes() == read(s3, trained.pods, "report.html")
    (metrics,) = trained.pods.output(task)["artifacts"]["metrics"]["artifacts"]
    assert metrics["metadata"]["validation accuracy, round 2"] == trained.summary["rounds"][2]["validation"]["accuracy"]


@pytest.fixture(scope="module")
def champion(trained, kfp, mlflow, s3):
    """The smoke recipe's scores mean nothing, so it may or may not beat its base. The pipeline must follow them."""

    def promote():
        kube.Pods(NAMESPACE).run(kfp.compiled("caspo-promote"), {"name": "smoke"})

    (alias, version), *others = mlflow.get_registered_model("smoke").aliases.items()
    assert (alias, others) == ("candidate", [])
    base = json.loads(read(s3, trained.pods, "base/validate/manifest.json"))["stats"]["result"]
    if trained.summary["rounds"][trained.summary["best_round"]]["validation"]["accuracy"] <= base["accuracy"]:
        with pytest.raises(TaskFailed, match="no better than the model that it was trained from"):
            promote()
        mlflow.set_registered_model_alias("smoke", "champion", version)
    promote()
    return mlflow.get_model_version_by_alias("smoke", "champion")


def test_the_best_round_is_promoted_and_answers_a_question(trained, champion):
    assert champion.tags["caspo.model"] == trained.summary["rounds"][trained.summary["best_round"]]["model"]
    pod = copy.deepcopy(trained.pods.last("evaluate").pod)
    pod["metadata"]["name"] = "solve"
    question = "Ann has 12 pens. She buys 5 more pens. How many pens does Ann have now?"
    pod["spec"]["containers"][0] |= {
        "command": None,
        "args": ["solve", question, "--model=models:/smoke@champion", "--json"],
    }
    log = kube.run_pod(NAMESPACE, pod)
    answer = json.loads(log[log.index("{") :])
    assert answer["steps"]
    assert all(step["text"].strip() and 0 < step["confidence"] <= 1 for step in answer["steps"])


def test_the_champion_is_evaluated_as_in_the_run_that_made_it(trained, champion, kfp, s3):
    settings = ["--set=model=models:/smoke@champion", "--set=evaluate.strategies=greedy"]
    pods = submit(kfp, kube.Pods(NAMESPACE), "--evaluate", *settings)
    summary = json.loads(read(s3, pods, "summary.json"))
    assert [each["model"] for each in summary["rounds"]] == [champion.tags["caspo.model"]]
    best = trained.summary["rounds"][trained.summary["best_round"]]["validation"]
    same = ("n", "accuracy", "generated_tokens")
    assert [summary["rounds"][0]["validation"][key] for key in same] == [best[key] for key in same]
    assert [each["strategy"] for each in summary["results"]] == ["greedy"]
