"""Training across pods, and more rounds and shards than the graph draws."""

import json
import re

import pytest

from caspo.store.artifacts import Store
from tests.cluster import kube, mishaps
from tests.cluster.conftest import NAMESPACE, RECIPE
from tests.cluster.runs import KfpRun, compiled_with

pytestmark = pytest.mark.long


def test_zero_across_two_pods_with_one_drained_gives_the_weights_of_two_ranks_in_one(bench, mlflow):
    overrides = "data.per_round=60 critic.kind=rollout generate.samples=2 train.batch_size=2 train.epochs=2"
    form = {"recipe": RECIPE, "rounds": 1, "nodes": 2, "overrides": overrides}
    run = KfpRun(compiled_with("training", "steps.retries=0"), form)

    def drain_the_second(_):
        worker = run.worker("train-1", index=1)
        kube.eventually(lambda: run.updates_sent(mlflow, 1), "training to be under way")
        mishaps.drain(worker)

    run.meddling = {"train-1": [drain_the_second]}
    run.run(until="train-1").abandon()
    assert "critique-1: done" in run.logs["critique-1"]
    assert "with 2 workers" in run.logs["train-1"] and "worker 1 was disrupted" in run.logs["train-1"]
    assert "is deprecated" not in run.logs["train-1"]
    resumed = int(re.search(r"resuming after update (\d+)", run.logs["train-1"])[1])
    across = Store(run.plan.out).require("round-1/train")
    assert 0 < resumed < len(across.stats["log"])

    run.plan.run.store.backend.delete("round-1/train")
    arguments = [f"{run.plan.notes}/recipe.yaml", f"--out={run.plan.out}", "--round=1", "--set=train.nodes=1"]
    kube.run_caspo(NAMESPACE, "train", "stage", "train", *arguments, "--set=tracking.enabled=false")
    assert Store(run.plan.out).require("round-1/train").manifest.files == across.manifest.files
    assert (run.plan.run.recipe.train.ranks, run.plan.run.recipe.train.sharded) == (2, True)


def test_eight_rounds_on_32_shards_take_no_more_tasks_than_two_on_one(bench):
    # Without MLflow, which the other runs have, each of its 39 Jobs starts seconds sooner.
    overrides = "data.per_round=64 data.validation_size=40 sft.problems=16 tracking.enabled=false"
    form = {"recipe": RECIPE, "rounds": 8, "shards": 32, "overrides": overrides, "register_as": "long"}
    run = KfpRun(compiled_with("training", "steps.parallelShards=1"), form).run()
    store = Store(run.plan.out)
    summary = json.loads(store.backend.read("summary.json"))
    assert [each["round"] for each in summary["rounds"]] == list(range(9)) and not summary["stopped"]
    assert all(store.peek(f"round-8/generate/shard-{shard}") for shard in range(32))
    assert run.driver.pods == 39
    assert "sft: done" in run.logs["sft"] and "validate-8: done" in run.logs["later-rounds"]
    assert "with 1 worker" in run.logs["generate-1"] and "generate/shard-31" in run.logs["generate-1"]
