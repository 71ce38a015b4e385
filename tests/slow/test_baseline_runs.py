"""Each baseline, through a whole run on a tiny model."""

import json
import math
from statistics import fmean

import pytest

from caspo.core.records import Pair, Solution
from caspo.engines.protocol import Request
from caspo.models.codec import Codec
from caspo.models.folders import model_folder
from caspo.models.prompting import prompt_of
from caspo.runs.run import Run
from tests.embedded import generate
from tests.loop import sets


@pytest.fixture
def run_method(loop_recipe, warmed, caspo):
    def run(method, *overrides):
        options = sets(f"method={method}", "rounds=1", "evaluate.strategies=greedy", *overrides)
        status, _, error = caspo("run", loop_recipe, "--out", warmed, *options)
        assert status == 0, error
        assert f"Method <b>{method}</b>" in (warmed / "report.html").read_text()
        return Run.open(str(warmed)), json.loads((warmed / "summary.json").read_text())["rounds"][1]

    return run


def test_the_control_trains_on_the_same_pairs_without_their_rejected_steps(run_method, finished):
    control, _ = run_method("sft-control")
    assert (
        control.store.require("round-1/pair").manifest.digest == finished.store.require("round-1/pair").manifest.digest
    )
    ours, theirs = (run.store.require("round-1/train").stats for run in (control, finished))
    assert ours["trained_tokens"] < theirs["trained_tokens"]
    assert ours["log"][0]["loss"] == pytest.approx(theirs["log"][0]["loss"] - math.log(2), abs=1e-4)


def test_dpo_vp_trains_on_whole_solutions_with_no_critic(run_method, warmed, caspo):
    run, summary = run_method("dpo-vp", "generate.temperatures=1.5")
    solutions = list(run.read_shards("round-1/generate", "solutions", Solution))
    pairs = list(run.store.require("round-1/pair").read("pairs", Pair))
    wholes = [each.prefix_ids(len(each.steps)) for each in solutions]
    assert len(solutions) == 8 * 12 and len(pairs) == summary["pairs"]["wrong"] > 0
    assert all(pair.prefix_ids + side in wholes for pair in pairs for side in (pair.chosen_ids, pair.rejected_ids))
    assert summary["generated_tokens"] == sum(len(step.token_ids) for each in solutions for step in each.steps)
    assert not (warmed / "round-1" / "critique").exists()
    assert "labels no steps" in caspo("export", warmed)[2]


def adds(codec, token_ids):
    return "+" in codec.decode(token_ids)[:5]


def share_that_adds(run, round_):
    """Of 500 samples of the saved model. An update's own few samples are too noisy to show what it has learnt."""
    codec, temperature = Codec(model_folder(run.model(round_))), run.recipe.generate.temperature(1)
    prompts = [prompt_of(codec, run.recipe, problem) for problem in run.problems("train")[:500]]
    completions = generate(codec, [Request(prompt, 5, temperature, seed=seed) for seed, prompt in enumerate(prompts)])
    return fmean(adds(codec, each.trace.token_ids) for each in completions)


@pytest.mark.parametrize(
    ("method", "engine"), [("grpo", True), ("grpo", False), ("pure-vr", True), ("simple-rl-zero", True), ("ppo", True)]
)
def test_an_online_baseline_raises_the_reward_through_the_same_stages(method, engine, run_method, warmed, monkeypatch):
    """The tiny model is seldom right, so here it is right whenever it starts by adding."""
    monkeypatch.setattr("caspo.training.online.is_right", lambda codec, _, prompt, ids, data: adds(codec, ids))
    updates = ["data.per_round=63", "train.batch_size=32", "train.learning_rate=1e-3"]
    run, summary = run_method(method, *updates, f"train.engine_sampling={engine}")
    log = run.store.require("round-1/train").stats["log"]
    assert len(log) == 16 and share_that_adds(run, 1) > share_that_adds(run, 0) + 0.15
    assert summary["trained_tokens"] > summary["generated_tokens"] == sum(each["generated_tokens"] for each in log)
    assert sorted(path.name for path in (warmed / "round-1").iterdir() if path.name != "evaluate") == [
        "train",
        "validate",
    ]
