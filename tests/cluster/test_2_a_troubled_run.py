"""Two rounds on two shards, through every kind of trouble. Then its pages, its promotion and its evaluation."""

import json
import os
import re
import signal
import time
from types import SimpleNamespace

import httpx
import pytest

from caspo.store.artifacts import Store
from tests.cluster import kube, mishaps
from tests.cluster.conftest import NAMESPACE, QUIZ, RECIPE
from tests.cluster.runs import KfpRun, compiled_with
from tests.kubeflow.driver import TaskFailed

# Training takes some seconds, so that there is time to interrupt it.
FORM = {
    "recipe": RECIPE,
    "rounds": 2,
    "shards": 2,
    "overrides": "train.batch_size=4 train.epochs=3 calibrate.problems=200",
}


def drain_once(run, step, has_come_far_enough):
    worker = run.worker(step)
    processes = mishaps.Processes(worker)
    kube.eventually(has_come_far_enough, f"{step} to be under way", every=0.1)
    processes.send(signal.SIGSTOP)
    mishaps.drain(worker)
    time.sleep(3)  # for the kubelet's SIGTERM to be waiting
    processes.send(signal.SIGCONT)
    kube.eventually(lambda: mishaps.is_gone(worker), "the drained worker to end")


def held_worker(run, step):
    worker = run.worker(step)
    mishaps.Processes(worker).send(signal.SIGSTOP)
    return worker


@pytest.fixture(scope="module")
def troubled(bench, mlflow):
    # With no retries, any mishap that cost one would end the run.
    run = KfpRun(compiled_with("training", "steps.parallelShards=1", "steps.retries=0"), FORM)
    seen = SimpleNamespace(run=run)

    def drain_generation(_):
        store = Store(run.plan.out)
        drain_once(run, "generate-1", lambda: store.peek("round-1/generate/shard-0"))

    def drain_training(_):
        drain_once(run, "train-1", lambda: run.updates_sent(mlflow, 1))
        seen.updates_before_the_drain = run.updates_sent(mlflow, 1)

    def lose_the_watcher(watcher):
        seen.adopted = held_worker(run, "validate-1")
        kube.core.delete_namespaced_pod(watcher, NAMESPACE, grace_period_seconds=0)

    def let_the_worker_go_on(watcher):
        kube.eventually(lambda: kube.find_pod(NAMESPACE, watcher).status.phase == "Running", watcher)
        kube.eventually(lambda: "going on with" in kube.log_of(NAMESPACE, watcher), "the Job to be adopted")
        mishaps.Processes(seen.adopted).send(signal.SIGCONT)

    def terminate(watcher):
        held_worker(run, "generate-2")  # the worst case: it does not end when asked
        mishaps.kill(kube.find_pod(NAMESPACE, watcher))
        seen.killed_at = time.monotonic()

    run.meddling = {
        "generate-1": [drain_generation],
        "train-1": [drain_training],
        "validate-1": [lose_the_watcher, let_the_worker_go_on],
        "generate-2": [terminate],
        "train-2": [lambda _: mishaps.fill_the_disk(held_worker(run, "train-2"))],
    }
    with pytest.raises(TaskFailed, match=r"generate-2.* exited 137"):
        run.run()
    kube.eventually(lambda: not run.pods(), "the workers to stop", every=1)
    seen.seconds_to_stop = time.monotonic() - seen.killed_at
    kube.eventually(lambda: not run.jobs(), "the sentinel to end", every=1)
    seen.status_when_killed = run.tracked(mlflow).info.status
    run.run(until="generate-2")
    seen.status_on_retry = run.tracked(mlflow).info.status
    run.run()
    seen.summary = json.loads(Store(run.plan.out).backend.read("summary.json"))
    print(f"No worker was left {seen.seconds_to_stop:.0f} s after the watcher was killed")
    return seen


def test_the_weights_are_those_of_an_unbroken_run_in_one_process(troubled):
    plan, untracked = troubled.run.plan, ["--set=tracking.enabled=false", "--set=tracking.register_as=null"]
    kube.run_caspo(NAMESPACE, "train", "run", f"{plan.notes}/recipe.yaml", "--out=s3://caspo/unbroken", *untracked)
    ours, unbroken = (
        [Store(out).require(f"round-{number}/train").manifest.files["model.safetensors"] for number in (1, 2)]
        for out in (plan.out, "s3://caspo/unbroken")
    )
    assert ours == unbroken and len(set(ours)) == 2


def test_a_drained_worker_goes_on_from_its_finished_shards(troubled):
    log = troubled.run.logs["generate-1"]
    assert "worker 0 was disrupted" in log
    assert len(re.findall(r"generate/shard-0: (\d+)/\1", log)) == 1


def test_drained_training_repeats_at_most_one_update(troubled):
    resumed = int(re.search(r"resuming after update (\d+)", troubled.run.logs["train-1"])[1])
    updates = len(Store(troubled.run.plan.out).require("round-1/train").stats["log"])
    print(f"Drained after {troubled.updates_before_the_drain} of {updates} updates, and resumed after {resumed}")
    assert 0 < troubled.updates_before_the_drain < updates
    assert troubled.updates_before_the_drain - resumed <= 1


def test_an_eviction_for_disk_costs_no_retry_and_names_the_remedy(troubled):
    assert re.search(r"was evicted.*ephemeral-storage.*gpu\.scratch.*costs no retry", troubled.run.logs["train-2"])


def test_a_replaced_watcher_adopts_the_job(troubled):
    log = troubled.run.logs["validate-1"]
    assert troubled.adopted.metadata.labels["job-name"] in log and "started the Job" not in log
    assert "% right" in log


def test_a_killed_watcher_leaves_no_worker_and_a_retry_resumes(troubled, mlflow):
    assert troubled.seconds_to_stop < 120
    assert (troubled.status_when_killed, troubled.status_on_retry) == ("KILLED", "RUNNING")
    assert troubled.run.tracked(mlflow).info.status == "FINISHED"


def test_the_run_takes_at_most_forty_kfp_pods_and_leaves_no_job(troubled):
    assert troubled.run.driver.pods <= 40
    kube.eventually(lambda: not troubled.run.jobs() and not troubled.run.pods("caspo/kfp-run"), "its Jobs to go")


def test_a_task_that_the_run_does_not_need_says_so_and_starts_nothing(troubled):
    for name in ("sft", "critique-1", "later-rounds"):
        assert troubled.run.logs[name].startswith(f"{name}: not needed, as ")
        assert "Job" not in troubled.run.logs[name]


def test_a_clone_says_what_it_skipped(troubled, kfp):
    clone = KfpRun(kfp.compiled("caspo-train"), FORM).run(until="generate-1")
    clone.abandon()
    for name in ("prepare", "validate-0", "generate-1"):
        assert f"{name}: skipped, as {troubled.run.plan.out} has" in clone.logs[name]
        assert "Job" not in clone.logs[name]


def test_the_summary_leads_with_the_verdict_and_links_to_mlflow_which_links_back(troubled, mlflow):
    run, best = troubled.run, troubled.summary["best_round"]
    tracked, version = run.tracked(mlflow), mlflow.get_model_version_by_alias("sorting", "candidate")
    headline, _, registered, *_ = run.summary().split("\n\n")
    assert headline.startswith(f"# Round {best} ") and headline[2:] in (run.folder("report") / "page").read_text()
    assert registered.endswith(f"(http://localhost:5000/#/models/sorting/versions/{version.version}).")
    assert f"/#/experiments/{tracked.info.experiment_id}/runs/{tracked.info.run_id})" in run.summary()
    for text in (tracked.data.tags["mlflow.note.content"], version.description):
        assert text.endswith(f"(http://localhost:8080/#/runs/details/{run.id})")
    assert run.metrics["final validation accuracy"] == troubled.summary["rounds"][best]["validation"]["accuracy"]
    assert run.metrics["final validation accuracy"] > run.metrics["start validation accuracy"]


def test_mlflow_itself_serves_the_files_that_its_page_offers(troubled, mlflow):
    """The page asks for a link to the store, unless the files are the server's own and it offers no such links."""
    login = os.environ["MLFLOW_TRACKING_USERNAME"], os.environ["MLFLOW_TRACKING_PASSWORD"]
    scheme, _, path = troubled.run.tracked(mlflow).info.artifact_uri.partition(":/")
    with httpx.Client(base_url=f"{os.environ['MLFLOW_TRACKING_URI']}/ajax-api", auth=login, timeout=60) as browser:
        assert scheme == "mlflow-artifacts"
        assert not browser.get("/3.0/mlflow/server-info").json()["multipart_downloads_enabled"]
        assert browser.get(f"/2.0/mlflow-artifacts/artifacts/{path}/summary.json").json() == troubled.summary


@pytest.fixture(scope="module")
def promotion(troubled, kfp):
    return KfpRun(kfp.compiled("caspo-promote"), {"name": "sorting"}).run()


def test_the_best_round_is_promoted_with_a_summary_and_answers_a_question(troubled, promotion, mlflow):
    champion = mlflow.get_model_version_by_alias("sorting", "champion")
    assert champion.tags["caspo.model"] == troubled.summary["rounds"][troubled.summary["best_round"]]["model"]
    assert promotion.summary("decide").startswith("# Promoted")
    assert f"The champion is [version {champion.version} of sorting]" in promotion.summary("decide")
    log = kube.run_caspo(NAMESPACE, "evaluate", "solve", "5381?", "--model=models:/sorting@champion", "--json")
    assert json.loads(log[log.index("{") :])["answer"] == "1358"


def test_the_champion_is_evaluated_as_in_the_run_that_made_it(troubled, promotion, kfp, mlflow):
    settings = ["--set=model=models:/sorting@champion", f"--set=data.test={QUIZ}", "--set=shards=2"]
    run = KfpRun.submitted(kfp, "--evaluate", *settings).run()
    assert run.summary().startswith("# Evaluation of models:/sorting@champion (version 1)")
    assert "validation" not in run.summary().lower() and "with 2 workers" in run.logs["evaluate"]
    assert list(run.metrics) == ["final quiz greedy accuracy", "final quiz greedy ece"]
    assert run.metrics["final quiz greedy accuracy"] == troubled.run.metrics["final quiz greedy accuracy"]
    assert run.tracked(mlflow).data.metrics["quiz.greedy.accuracy"] == run.metrics["final quiz greedy accuracy"]


def test_a_refusal_has_a_summary_too_and_fails_the_run(promotion, kfp, mlflow):
    source = mlflow.get_model_version("sorting", "1")
    undone = source.tags | {"caspo.rolled_back": "2026-01-01"}
    version = mlflow.create_model_version("sorting", source.source, source.run_id, undone).version
    mlflow.set_registered_model_alias("sorting", "candidate", version)
    run = KfpRun(kfp.compiled("caspo-promote"), {"name": "sorting"})
    with pytest.raises(TaskFailed, match=r"(?s)outcome.*caspo: Refused\."):
        run.run()
    assert run.summary("decide").startswith("# Refused")
