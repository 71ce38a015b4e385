"""Listing, logging and reporting runs that have not finished; and starting one."""

import json
import logging
import shutil
from pathlib import Path

import pytest

import caspo as api
from caspo.doctor import starter
from caspo.doctor.estimate import Estimate, Workload
from caspo.doctor.speed import A800, NETWORK, Speed, cpu
from caspo.recipe.load import build_recipe, load_recipe
from caspo.runs.logs import logged
from caspo.runs.run import Run
from caspo.training.memory import Shape
from tests.core.test_cli import QWEN_7B
from tests.loop import sets


def raise_rounds():
    recipe = Path("run/recipe.json")
    recipe.write_text(json.dumps(json.loads(recipe.read_text()) | {"rounds": 3}))


def test_runs_are_listed_with_their_state(run, caspo):
    for name in ("study/a/seed-0", "broken"):
        shutil.copytree("run", name)
    shutil.rmtree("study/a/seed-0/round-1/validate")
    Path("broken/round-0/validate/manifest.json").write_text("{")
    Path("mine").mkdir()
    Path("mine/recipe.json").write_text("{}")
    listed = {Path(each["location"]).name: each for each in json.loads(caspo("runs", ".", "--json")[1])}
    assert {name: (each["state"], each["next_stage"], each["best_round"]) for name, each in listed.items()} == {
        "run": ("finished", None, 1),
        "seed-0": ("stopped", "round-1/validate", 0),
        "broken": ("unreadable", None, None),
    }
    assert "16.7% to 16.7%" in caspo("runs", ".")[1] and "no runs" in caspo("runs")[1]


def test_the_log_gives_a_runs_state_and_keeps_its_warnings_and_its_failure(run):
    raise_rounds()
    with pytest.raises(ZeroDivisionError), logged(Run.open("run"), "run"):
        logging.getLogger("caspo.data").warning("Skipped a row")
        assert run.status.state == "running"
        raise ZeroDivisionError("by\nzero")
    assert (run.status.state, run.status.error, run.status.next_stage) == ("failed", "by zero", "round-2/generate")
    (log,) = Path("run/logs").iterdir()
    assert "Skipped a row" in log.read_text() and "Traceback" in log.read_text()
    log.write_text(log.read_text().partition("\n")[0])  # as a killed process leaves it
    assert run.status.state == "stopped"


def test_a_run_and_a_stage_each_keep_a_log(run, caspo):
    shutil.rmtree("run/round-0/evaluate")
    assert (
        caspo("stage", "evaluate", "tiny.json", "--out", "run")[0] == caspo("run", "tiny.json", "--out", "run")[0] == 0
    )
    (stage,), (whole,) = (Path("run/logs").glob(f"*-{name}-*.log") for name in ("evaluate", "run"))
    assert "round-0/evaluate/held-out" in stage.read_text() and whole.read_text().endswith("Ended: done.\n")


@pytest.mark.parametrize(
    ("deleted", "stage", "rounds", "tested"),
    [
        ([], "round-2/generate", 2, True),
        (["round-1/evaluate/held-out/cat/shard-1"], "round-2/generate", 2, False),
        (["round-1/evaluate", "round-1/validate"], "round-1/validate", 1, False),
        (["round-0", "round-1"], "round-0/validate", 0, False),
    ],
)
def test_an_unfinished_run_is_reported_as_far_as_it_has_come(run, deleted, stage, rounds, tested):
    raise_rounds()
    for folder in deleted:
        shutil.rmtree(f"run/{folder}")
    page = Path(api.write_report(run)).read_text()
    assert f"Its next stage is {stage}," in page and ("Test results" in page) == tested
    assert (len(run.summary["rounds"]), run.summary["unfinished"]) == (rounds, stage)


def test_init_writes_a_recipe_that_the_doctor_passes_and_replaces_nothing(run, caspo, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    Path("sums.csv").write_text("ask,answer\n" + "".join(f"What is {n} + 1?,{n + 1}\n" for n in range(50)))
    command = ["init", "--model", "model", "--data", "sums.csv"]
    assert caspo(*command)[0] == 2 and not Path("recipe.yaml").exists()
    assert caspo(*command, *sets("data.columns.question=ask"))[:2] == (0, "recipe.yaml\n")
    written = Path("recipe.yaml").read_text()
    assert "recipe.yaml exists" in caspo(*command)[2] and Path("recipe.yaml").read_text() == written
    status, output, _ = caspo("doctor", "recipe.yaml")
    assert status == 0 and "dpo_weight: 0.03" in output and "An estimate, not a measurement" in output
    assert f"{3 * 30 * 2.5 * 300:,.0f}" in output  # rounds, training problems, solutions with forks, and tokens


@pytest.mark.parametrize(("gpus", "gib", "adapter"), [(8, 80, False), (1, 80, True), (4, 24, True)])
def test_a_7b_model_is_trained_in_full_only_where_that_fits(gpus, gib, adapter, monkeypatch):
    monkeypatch.setattr(starter, "engine_kind", lambda _: "sglang")
    recipe = build_recipe(starter.starter("m", "d", Shape.of(QWEN_7B), 131072, [gib * 2**30] * gpus), [], "")
    assert (bool(recipe.train.lora), recipe.train.ranks) == (adapter, gpus)
    assert recipe.engine.data_parallel * recipe.engine.tensor_parallel == gpus


def test_training_on_two_nodes_pays_for_the_network_at_each_update():
    def seconds(nodes):
        recipe = load_recipe("qwen2.5-math-7b-recommended", ["rounds=1", "train.batch_size=50", f"train.nodes={nodes}"])
        costs = Estimate(recipe, Workload(shape, 1000, 100, {}, prompt=50, worked_solution=80), A800).costs()
        return next(each.seconds for each in costs if each.work == "train")

    shape = Shape.of(QWEN_7B)
    assert seconds(2) - seconds(1) == pytest.approx(20 * 2 * shape.parameters / NETWORK)


def test_an_online_baseline_pays_for_a_copy_of_the_weights_with_each_update():
    def seconds(batch):
        recipe = load_recipe("qwen2.5-math-7b", ["method=grpo", "rounds=1", f"train.batch_size={batch}"])
        costs = Estimate(recipe, Workload(Shape.of(QWEN_7B), 1024, 1, {}, 50, 80), A800).costs()
        return next(each.seconds for each in costs if each.work == "generate")

    assert seconds(64) - seconds(128) > 64 * 15  # so many more updates, with 15 GB each


def test_the_estimate_follows_the_counts_the_method_and_the_measured_speed():
    def generated(*overrides):
        load = Workload(Shape.of(QWEN_7B), 1000, 100, {"a": 10}, prompt=50, worked_solution=80)
        costs = Estimate(load_recipe("demo", overrides), load, cpu(1, True)).costs()
        return {each.work: each.generated_tokens for each in costs}

    assert generated()["generate"] == 3 * 280 * 2.5 * 80 and generated()["validate"] == 4 * 100 * 80
    assert generated("method=grpo", "generate.samples=8")["generate"] == 3 * 280 * 8 * 80
    assert generated("generate.budget=9000")["generate"] == 9000
    assert generated("critic.kind=judge")["critique"] == 3 * 280 * 7 * 256
    assert generated("rounds=0", "evaluate.strategies=avg@4").keys() == {"sft", "validate", "calibrate", "evaluate"}
    assert generated()["calibrate"] == pytest.approx((400 * (1 + 3 * 0.4) + 100 * (1 + 1 + 9 * 0.4)) * 80)
    assert "calibrate" not in generated("calibrate.problems=0") | generated("rounds=0", "sft.problems=0")
    assert generated("rounds=0", "evaluate.strategies=avg@4")["evaluate"] == 10 * 5 * 80
    assert Speed(cpu(1, True), 362e6, 0).step_seconds(240, 100) == pytest.approx(1)
