import json
import math
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from caspo.core.records import Attempt, Pair, Solution
from caspo.models.codec import Codec
from caspo.recipe.load import load_recipe
from caspo.runs.history import best_round, start_of
from caspo.runs.run import Run
from caspo.stages.sequence import run_all, run_stage
from caspo.store.artifacts import Store
from tests.loop import sets


def summary_of(folder):
    return json.loads((Path(folder) / "summary.json").read_text())


def solutions_of(run, round_):
    return list(run.read_shards(f"round-{round_}/critique", "solutions", Solution))


def test_the_summary_has_the_promised_shape(finished):
    summary = summary_of(finished.uri)
    best = summary["best_round"]
    assert (summary["format"], [each["round"] for each in summary["rounds"]]) == (1, [0, 1, 2])
    assert summary["rounds"][0]["pairs"] == {"wrong": 0, "unsure": 0}
    assert all(each["pairs"]["wrong"] > 0 and each["steps_per_solution"] > 1 for each in summary["rounds"][1:])
    assert all((Path(each["model"]) / "model.safetensors").exists() for each in summary["rounds"])
    expected = {(0, "greedy"), (best, "greedy"), (best, "self-consistency"), (best, "cat")}
    assert {(each["round"], each["strategy"]) for each in summary["results"]} == expected
    for result in [*summary["results"], *(each["validation"] for each in summary["rounds"])]:
        assert 0 <= result["interval"][0] <= result["accuracy"] <= result["interval"][1] <= 1
        assert result["n"] in (6, 24) and result["generated_tokens"] > 0 and 0 <= result["ece"] <= 1


def test_trained_ids_are_the_sampled_ids_with_no_end_token_inside_a_solution(finished):
    codec = Codec(Path(finished.model(0)))
    sampled = [each.prefix_ids(len(each.steps)) for each in solutions_of(finished, 1)]
    pairs = list(finished.store.require("round-1/pair").read("pairs", Pair))
    assert pairs
    for pair in pairs:
        own = pair.prefix_ids + (pair.rejected_ids if pair.kind == "wrong" else pair.chosen_ids)
        assert any(ids[: len(own)] == own for ids in sampled)
        assert not codec.end_ids & {
            *pair.prefix_ids[pair.prompt_length :],
            *pair.chosen_ids[:-1],
            *pair.rejected_ids[:-1],
        }
        assert (pair.chosen_ids[-1] in codec.end_ids) == ("boxed" in pair.chosen_text)


def test_each_round_takes_fresh_problems_and_the_last_model_as_its_reference(finished):
    first, second = ({each.problem_id for each in solutions_of(finished, number)} for number in (1, 2))
    assert len(first) == 12 and not first & second
    trained = finished.store.require("round-2/train")
    assert "round-1/train" in trained.manifest.inputs
    assert trained.stats["log"][0]["dpo_loss"] == pytest.approx(math.log(2), abs=1e-5)
    assert finished.store.require("round-2/generate/shard-0").manifest.settings["generate.temperatures"] == 1


def test_a_rerun_redoes_nothing_and_loads_no_model_library(finished, loop_recipe):
    before = finished.store.artifacts()
    script = "import sys; from caspo.cli.app import app; app(standalone_mode=False); assert 'torch' not in sys.modules"
    done = subprocess.run(
        [sys.executable, "-c", script, "run", loop_recipe, "--out", finished.uri], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "report.html" in done.stdout and finished.store.artifacts() == before


def test_stages_run_singly_in_shards_give_the_same_samples_and_weights(finished, loop_recipe, warmed, caspo):
    sharded = [(name, "--round", "1.0", "--shard", shard) for name in ("generate", "critique") for shard in (1, 0)]
    for name, *more in [("validate", "--round", 0), *sharded, ("pair", "--round", 1), ("train", "--round", 1)]:
        assert caspo("stage", name, loop_recipe, "--out", warmed, "--set", "shards=2", *more)[0] == 0
    assert (
        Store(str(warmed)).require("round-1/train").manifest.files
        == finished.store.require("round-1/train").manifest.files
    )


def test_a_changed_setting_is_refused_on_a_finished_run_but_more_rounds_are_welcome(
    finished, loop_recipe, tmp_path, caspo
):
    out = shutil.copytree(finished.uri, tmp_path / "moved")
    status, _, error = caspo("run", loop_recipe, "--out", out, "--set", "train.beta=0.5")
    assert status == 2 and "train.beta was 0.1 and is now 0.5" in error
    assert caspo("run", loop_recipe, "--out", out, "--set", "rounds=3")[0] == 0
    assert [each["model"].startswith(str(out)) for each in summary_of(out)["rounds"]] == [True] * 4


def test_a_round_that_gets_worse_is_not_built_on(loop_recipe, warmed):
    ruinous = Run(load_recipe(str(loop_recipe), ["train.learning_rate=1", "train.nll_weight=0"]), Store(str(warmed)))
    run_all(ruinous)
    first, second, third = summary_of(warmed)["rounds"]
    assert first["validation"]["boxed"] > 0.5 > second["validation"]["boxed"]
    assert (second["accepted"], third["start"], start_of(ruinous, 2).number, best_round(ruinous).number) == (
        False,
        0,
        0,
        0,
    )
    assert "sft" in ruinous.store.require("round-2/train").manifest.inputs


def test_a_round_with_no_pairs_ends_the_run_and_says_why(loop_recipe, warmed, caspo):
    status, output, _ = caspo("run", loop_recipe, "--out", warmed, "--set", "generate.max_tokens=3")
    assert status == 0 and "Round 1 gave no pairs" in output and "the critic could not judge" in output
    assert "24 of 24 solutions are cut off before they end. Raise generate.max_tokens (now 3)" in output
    assert [each["round"] for each in summary_of(warmed)["rounds"]] == [0]
    assert not (warmed / "round-2").exists()


@pytest.mark.parametrize("kind", ["rollout", "judge"])
def test_the_other_critics_run_as_a_stage(finished, loop_recipe, warmed, kind):
    overrides = [
        f"critic.kind={kind}",
        "critic.rollouts=2",
        f"critic.judge.model={finished.model(0)}",
        "critic.judge.max_tokens=4",
    ]
    run = Run(load_recipe(str(loop_recipe), overrides), Store(str(warmed)))
    for name, round_ in [("validate", 0), ("generate", 1), ("critique", 1)]:
        run_stage(run, name, round_)
    assert [each.steps[0].label in ("correct", "wrong", "unknown") for each in solutions_of(run, 1)] == [True] * 24


def test_mlflow_gets_a_parent_and_a_child_per_round_once_even_after_an_outage(
    finished, loop_recipe, tmp_path, monkeypatch, caspo
):
    from mlflow import MlflowClient

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    command = [
        "run",
        loop_recipe,
        "--out",
        shutil.copytree(finished.uri, tmp_path / "out"),
        *sets("tracking.enabled=true"),
    ]
    with monkeypatch.context() as outage:
        outage.setattr(MlflowClient, "log_batch", lambda *_, **__: 1 / 0)
        status, _, error = caspo(*command)
        assert status == 0 and "MLflow was not updated" in error
    assert caspo(*command)[0] == caspo(*command)[0] == 0
    client = MlflowClient(f"sqlite:///{tmp_path}/mlflow.db")
    runs = client.search_runs([client.get_experiment_by_name("caspo").experiment_id])
    assert sorted((run.info.run_name, run.info.status) for run in runs) == [
        (name, "FINISHED") for name in ("round-0", "round-1", "round-2", "tiny/out")
    ]
    named = {run.info.run_name: run for run in runs}
    assert named["round-1"].data.tags["mlflow.parentRunId"] == named["tiny/out"].info.run_id
    assert named["tiny/out"].data.params["train.beta"] == "0.1"
    log = finished.store.require("round-1/train").stats["log"]
    for metric in ("loss", "chosen_reward", "rejected_reward", "margin", "accuracy", "chosen_logprob"):
        history = client.get_metric_history(named["round-1"].info.run_id, f"train.{metric}")
        assert [each.value for each in history] == [entry[metric] for entry in log]


def test_solve_uses_the_settings_stored_with_the_model(finished, caspo):
    problem = finished.problems("validation")[0]
    status, output, _ = caspo("solve", problem.question, "--model", finished.model(1), "--strategy", "greedy", "--json")
    expected = next(finished.store.require("round-1/validate").read("attempts", Attempt))
    assert status == 0 and [step["text"] for step in json.loads(output)["steps"]] == [
        step.text for step in expected.steps
    ]
    assert "Answer: " in caspo("solve", "1 + [bold]1?", "--model", finished.model(1))[1]


def test_evaluate_takes_several_benchmarks_and_strategies(finished, tmp_path, caspo):
    (tmp_path / "mine.csv").write_text("question,answer\nWhat is 1 + 1?,2\n")
    lists = [
        "--benchmark",
        "word-problems",
        tmp_path / "mine.csv",
        "--strategy",
        "cot",
        "dipt",
        "--strategy",
        "deepconf",
    ]
    _, output, _ = caspo("evaluate", "--model", finished.model(1), *lists, "--limit", 2, "--json")
    found = [(each["benchmark"], each["strategy"], each["n"]) for each in json.loads(output)]
    assert found == [
        (name, strategy, n)
        for name, n in (("word-problems", 2), ("mine", 1))
        for strategy in ("cot", "dipt", "deepconf")
    ]


def test_a_model_that_was_altered_in_its_run_is_refused(warmed, caspo):
    (weights,) = warmed.glob("sft/*/model.safetensors")
    weights.write_bytes(weights.read_bytes()[:-1] + b"\x01")
    status, _, error = caspo("solve", "Why?", "--model", weights.parent)
    assert status == 2 and "was altered" in error
