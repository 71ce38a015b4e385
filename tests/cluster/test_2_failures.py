"""What ends a run or holds it up, and what its task's log then says."""

import json

import pytest

from tests.cluster import kube, mishaps
from tests.cluster.conftest import NAMESPACE, QUIZ, RECIPE
from tests.cluster.runs import KfpRun, compiled_with
from tests.kubeflow.driver import TaskFailed

EVALUATION = {"recipe": RECIPE, "out": "s3://caspo/failing"}


def last_line(failure):
    return str(failure.value).strip().rpartition("\n")[2]


def refusal(compiled, form):
    with pytest.raises(TaskFailed, match=r"^preflight") as failure:
        KfpRun(compiled, form).run()
    return last_line(failure)


def wait_for_words(watcher, words):
    kube.eventually(lambda: kube.find_pod(NAMESPACE, watcher).status.phase != "Pending", watcher)
    kube.eventually(lambda: words in kube.log_of(NAMESPACE, watcher), repr(words))


@pytest.fixture(scope="module")
def prepared(bench):
    """An evaluation, up to its one Job of the GPU pool. Its first Job has waited in a queue."""
    pool = ["cpu.queue=team", "cpu.labels.team=a", "cpu.annotations.note=b", "caBundle.configMap=ca"]
    authority = kube.core.read_namespaced_config_map("kube-root-ca.crt", NAMESPACE).data
    kube.apply(kube.manifest("ConfigMap", "ca", NAMESPACE, data=authority))
    run = KfpRun(compiled_with("evaluation", *pool), EVALUATION)

    def release(watcher):
        wait_for_words(watcher, "prepare: waiting in the queue team")
        (run.queued,) = run.jobs("prepare")
        run.pods_while_queued = run.pods()
        kube.batch.patch_namespaced_job(run.queued.metadata.name, NAMESPACE, {"spec": {"suspend": False}})

    run.meddling = {"prepare": [release]}
    return run.run(until="prepare")


def retried_with(run, *settings):
    """The same run, in an installation with other values."""
    again = KfpRun(compiled_with("evaluation", *settings), EVALUATION, run.id)
    again.driver.outputs = dict(run.driver.outputs)
    return again


def test_a_job_with_a_queue_is_created_suspended_and_runs_when_released(prepared):
    job = prepared.queued
    assert job.spec.suspend and job.metadata.labels["kueue.x-k8s.io/queue-name"] == "team"
    assert not prepared.pods_while_queued and "prepare: done" in prepared.logs["prepare"]
    pod = job.spec.template
    assert (pod.metadata.labels["team"], pod.metadata.annotations["note"]) == ("a", "b")
    assert {each.name: each.value for each in pod.spec.containers[0].env}["AWS_CA_BUNDLE"] == "/etc/caspo-ca/ca.crt"


def test_a_second_kfp_run_is_kept_out_of_a_place_that_is_in_use(prepared, kfp):
    waiting = retried_with(prepared, "gpu.nodeSelector.pool=late", "gpu.deadlineSeconds=45")

    def submit_again(watcher):
        wait_for_words(watcher, "cannot be scheduled yet: 0/1 nodes are available: 1 node(s) didn't match")
        waiting.refusal = refusal(kfp.compiled("caspo-evaluate"), EVALUATION)

    waiting.meddling = {"evaluate": [submit_again]}
    with pytest.raises(TaskFailed) as failure:
        waiting.run()
    assert f"The KFP run {prepared.id} is at work in s3://caspo/failing" in waiting.refusal
    assert "outlasted the chart's gpu.deadlineSeconds" in last_line(failure)


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("images.overrides.evaluate=localhost/none:test", ["localhost/none:test", "images.registry"]),
        ("resources.engine.memory=150Mi", ["ran out of memory", "resources.engine.memory, now 150Mi"]),
    ],
)
def test_what_another_try_would_not_mend_ends_the_run_and_names_the_value(prepared, setting, words):
    with pytest.raises(TaskFailed) as failure:
        retried_with(prepared, setting).run()
    assert all(each in last_line(failure) for each in words), failure.value
    kube.eventually(lambda: not prepared.jobs() and not prepared.pods(), "its Jobs to go")


def test_a_crash_is_retried(prepared):
    run = retried_with(prepared)
    run.meddling = {"evaluate": [lambda _: mishaps.kill(run.worker("evaluate"))]}
    run.run(until="evaluate").abandon()
    assert "worker 0 crashed. It ended with status 137." in run.logs["evaluate"]
    assert "retry 1 of 2" in run.logs["evaluate"]


def test_bad_input_is_not_retried_and_mlflow_has_its_cause(bench, kfp, s3, mlflow):
    """The weights go missing after the preflight. Then the preflight refuses that model, and that run's place."""
    for each in s3.list_objects_v2(Bucket="caspo", Prefix="bench/model/")["Contents"]:
        s3.copy({"Bucket": "caspo", "Key": each["Key"]}, "caspo", each["Key"].replace("bench/", "spoilt/"))
    run = KfpRun(kfp.compiled("caspo-train"), {"recipe": RECIPE, "model": "s3://caspo/spoilt/model"})
    run.run(until="prepare")
    s3.delete_object(Bucket="caspo", Key="spoilt/model/model.safetensors")
    with pytest.raises(TaskFailed, match=r"^validate-0") as failure:
        run.run()
    cause = last_line(failure).removeprefix("caspo: ")
    assert cause.startswith("validate-0 failed. s3://caspo/spoilt/model has no .safetensors weights")
    assert "It is replaced" not in str(failure.value)
    tracked = run.tracked(mlflow)
    assert (tracked.info.status, tracked.data.tags["caspo.failure"]) == ("FAILED", cause)
    assert "failure.txt" in [each.path for each in mlflow.list_artifacts(tracked.info.run_id)]

    form = {"recipe": RECIPE, "model": "s3://caspo/spoilt/model"}
    assert "weights: s3://caspo/spoilt/model has no" in refusal(kfp.compiled("caspo-train"), form)
    other = refusal(kfp.compiled("caspo-train"), {"recipe": RECIPE, "overrides": "seed=1", "out": run.plan.out})
    assert "seed was 42 and is now 1. Choose another `out`" in other


def test_the_preflight_refuses_a_deleted_experiment(bench, kfp, mlflow):
    mlflow.delete_experiment(mlflow.create_experiment("gone"))
    assert "gone has been deleted" in refusal(kfp.compiled("caspo-train"), {"recipe": RECIPE, "experiment": "gone"})


def test_the_same_form_on_changed_data_trains_a_new_run(bench, kfp, s3):
    outs = []
    for week in (20, 21):
        rows = (json.dumps({"question": f"{9000 + number}?", "answer": "1"}) for number in range(week))
        s3.put_object(Bucket="caspo", Key="weekly.jsonl", Body="\n".join(rows).encode())
        form = {"recipe": RECIPE, "train_data": "s3://caspo/weekly.jsonl", "benchmarks": QUIZ}
        run = KfpRun(kfp.compiled("caspo-train"), form).run(until="prepare")
        run.abandon()
        assert "prepare: done" in run.logs["prepare"]
        outs.append(run.plan.out)
    assert outs[0] != outs[1]
