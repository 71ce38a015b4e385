"""A default run on the bench's quickest task, through calibration; and `caspo calibrate` on its starting model."""

import json
from pathlib import Path

import pytest

import caspo as api
from benchmarks.bench.pretrain import prepared
from caspo.models.calibration import CALIBRATION
from caspo.models.folders import model_identity
from tests.loop import sets

LIMITS = {"prompt": "{question}", "steps.delimiter": "line", "evaluate.max_tokens": 64, "calibrate.problems": 400}
BOUND = {"search.max_error": 0.2}


@pytest.fixture(scope="module")
def task():
    return prepared("sorting")


@pytest.fixture(scope="module")
def recipe(task):
    data = {"train": str(task / "train.jsonl"), "per_round": 400, "validation_size": 300, "held_out_size": 400}
    own = {"rounds": 1, "generate.max_tokens": 64, "evaluate.strategies": ["cat"], "tracking.enabled": False}
    return {"model": str(task / "model"), "data": data, **LIMITS, **BOUND, **own}


@pytest.fixture(scope="module")
def run(recipe, tmp_path_factory):
    return api.run(recipe, tmp_path_factory.mktemp("run"))


def result_of(run, strategy):
    return next(each for each in run.summary["results"] if each["round"] == 1 and each["strategy"] == strategy)


def test_the_best_round_is_calibrated_and_keeps_its_bound_on_held_out_problems(run):
    unfitted = run.summary["rounds"][1]["validation"]
    for result in (result_of(run, "greedy"), result_of(run, "cat")):
        assert result["ece"] < 0.08 < unfitted["ece"] and result["auc"] > 0.8
        assert result["answered_error"] <= 0.2 < 1 - result["accuracy"] and result["coverage"] > 0.3


def test_running_again_changes_nothing_and_restores_a_lost_file(run, recipe):
    file, summary, identity = Path(run.model, CALIBRATION), run.summary, model_identity(run.model)
    before = file.read_bytes()
    file.unlink()
    assert model_identity(run.model) == identity
    assert api.run(recipe, run.location).summary == summary and file.read_bytes() == before


def test_the_model_withholds_unsure_answers_and_refuses_a_bound_that_it_cannot_keep(run, task):
    questions = [json.loads(line)["question"] for line in (task / "test.jsonl").read_text().splitlines()[:60]]
    with api.load(run.model) as model:
        answers = model.solve(questions)
        withheld, given = ([each for each in answers if each.abstained == which] for which in (True, False))
        assert all(each.answer is None and each.doubted_step is not None for each in withheld)
        assert max(each.confidence for each in withheld) < min(each.confidence for each in given)
        assert not any(each.abstained for each in model.solve(questions, overrides={"search.max_error": None}))
        for strategy, overrides, cause in [
            ("cat", {"search.paths": 2}, "another search.paths"),
            ("deepconf", {}, "not calibrated for deepconf"),
            ("greedy", {"confidence.fitted": False}, "not fitted"),
        ]:
            with pytest.raises(api.CaspoError, match=cause):
                model.solve(questions[0], strategy, overrides)


def test_any_model_is_calibrated_into_a_copy_that_decodes_as_before(task, caspo, tmp_path):
    settings = sets("data.validation_size=200", *(f"{key}={value}" for key, value in LIMITS.items()))
    command = ["calibrate", "--model", task / "model", "--data", task / "train.jsonl", "--out", tmp_path / "new"]
    assert caspo(*command, *settings)[:2] == (0, f"{tmp_path / 'new'}\n")
    before = api.evaluate(task / "model", task / "test.jsonl", limit=300, overrides=LIMITS)
    after = api.evaluate(tmp_path / "new", task / "test.jsonl", limit=300)
    assert before.answers["response"] == after.answers["response"]
    assert after.results[0]["ece"] < 0.1 < before.results[0]["ece"]
    assert not (task / "model" / CALIBRATION).exists()
    status, _, error = caspo(*command, *settings)
    assert status == 2 and "not a new folder" in error


def test_too_few_outcomes_are_refused_and_leave_nothing(task, tmp_path):
    with pytest.raises(api.CaspoError, match=r"only \d+ problems had a right solution"):
        api.calibrate(task / "model", task / "train.jsonl", tmp_path / "new", (), LIMITS | {"calibrate.problems": 10})
    assert not list(tmp_path.iterdir())
