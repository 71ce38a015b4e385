"""The default recipe on the bench's quickest task, which is pre-trained once and cached."""

import json

import pyarrow.parquet as pq
import pytest

from benchmarks.bench.pretrain import prepared
from caspo.recipe.load import build_recipe
from caspo.report.page import render_report
from caspo.runs.evaluations import evaluations
from caspo.runs.run import Run
from caspo.runs.schedule import Visit, problems_of_round
from caspo.stages.sequence import run_all
from caspo.store.artifacts import Store

# The model knows no prompt. The rest only makes the run short: nothing about the method is set.
SHORT = ["prompt={question}", "data.train_size=500", "data.validation_size=150", "evaluate.strategies=greedy"]
SHORT += ["generate.max_tokens=64", "evaluate.max_tokens=64", "tracking.enabled=false", "calibrate.problems=0"]


def run_in(folder, *overrides, validation_only=False):
    task = prepared("sorting")
    values = {"model": str(task / "model"), "data": {"train": str(task / "train.jsonl")}}
    run = Run(build_recipe(values, [*SHORT, *overrides], "test"), Store(str(folder)))
    run_all(run, validation_only)
    return run


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return run_in(tmp_path_factory.mktemp("default"), "data.train_size=1200", "data.per_round=400")


def visits(run, round_):
    return list(run.read_shards(f"round-{round_}/generate", "visits", Visit))


def test_answers_alone_make_the_model_better_on_held_out_problems(run):
    _, result = json.loads(run.store.backend.read("summary.json"))["results"]
    assert result["n"] == 500 and result["change"]["difference"] > 0.05 and result["change"]["interval"][0] > 0


def test_rounds_take_new_problems_and_then_return_to_those_that_were_not_settled(tmp_path):
    small = ["rounds=2", "data.train_size=60", "data.per_round=40", "data.validation_size=4"]
    run = run_in(tmp_path, *small, "critic.forks.min_odds=0.5", validation_only=True)
    first, second = visits(run, 1), visits(run, 2)
    assert len({visit.problem_id for visit in first + second[:20]}) == 60
    assert any(visit.settled for visit in first[:20])
    assert [visit.problem_id for visit in second[20:]] == [each.problem_id for each in first if not each.settled][:20]


def test_a_round_replays_the_last_rounds_pairs_and_needs_no_critique_stage(run):
    first, second = (sum(run.store.require(f"round-{number}/pair").stats["pairs"].values()) for number in (1, 2))
    assert run.store.require("round-2/train").stats["pairs"] == first + second
    assert not run.store.backend.keys("round-1/critique")


def test_the_forks_are_exported_as_steps_and_pairs(run, caspo, tmp_path):
    assert caspo("export", run.uri, "--out", tmp_path)[0] == 0
    pairs = pq.read_table(tmp_path / "data" / "pairs.parquet").to_pylist()
    assert {pair["kind"] for pair in pairs} == {"wrong", "unsure"}
    assert pq.read_metadata(tmp_path / "data" / "steps.parquet").num_rows == 1200
    assert "runner-up token in it led to the gold answer" in (tmp_path / "README.md").read_text()


@pytest.mark.parametrize(
    "overrides",
    [["shards=2"], ["method=rejection-sampling"], ["method=grpo", "generate.samples=4", "train.batch_size=8"]],
)
def test_a_budget_of_tokens_is_kept(tmp_path, overrides):
    small = ["rounds=2", "generate.budget=6000", "data.validation_size=10", "data.held_out_size=2"]
    run = run_in(tmp_path, *small, *overrides)
    rounds = json.loads(run.store.backend.read("summary.json"))["rounds"][1:]
    assert sum(each["generated_tokens"] for each in rounds) == pytest.approx(6000, rel=0.1)
    if not run.recipe.online:
        assert not {visit.problem_id for visit in visits(run, 1)} & {
            each.id for each in problems_of_round(run, 2)[:100]
        }


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("generate.max_tokens=5", "cut off before they end. Raise generate.max_tokens (now 5)"),
        ("data.columns.answer=other", "Only 0 of 10 solutions are right"),
    ],
)
def test_a_run_that_cannot_learn_says_why_before_its_first_round(tmp_path, capsys, override, cause):
    rows = map(json.loads, (prepared("sorting") / "train.jsonl").read_text().splitlines()[:50])
    (tmp_path / "mine.jsonl").write_text("\n".join(json.dumps(row | {"other": "0"}) for row in rows))
    run_in(tmp_path / "run", f"data.train={tmp_path / 'mine.jsonl'}", override, "rounds=1", validation_only=True)
    said = capsys.readouterr().err.partition("round-1/")[0]
    assert "This run is unlikely to learn" in said and cause in said


def test_a_round_that_only_equals_its_start_is_not_the_best(tmp_path):
    run = run_in(tmp_path, "rounds=1", "train.learning_rate=1e-12", "data.train_size=20", "data.held_out_size=2")
    summary = json.loads(run.store.backend.read("summary.json"))
    assert summary["rounds"][1]["change"]["difference"] == 0 and summary["best_round"] == 0


def test_the_report_does_not_blame_forks_for_solutions_that_they_could_not_mend(run):
    summary = json.loads(run.store.backend.read("summary.json"))
    summary["rounds"][1]["unknown_rate"] = 0.8
    assert "could not judge" not in render_report([(run, summary)])


def test_a_problem_that_fills_the_context_is_left_out_of_paired_differences(tmp_path):
    rows = (prepared("sorting") / "test.jsonl").read_text().splitlines()[:9]
    (tmp_path / "quiz.jsonl").write_text("\n".join([*rows, json.dumps({"question": "1" * 300, "answer": "1"})]))
    run = run_in(tmp_path / "run", "rounds=0", "data.validation_size=2", f"data.test={tmp_path / 'quiz.jsonl'}")
    (evaluation,) = evaluations(run)
    assert len(evaluation.scores(run, "greedy")) == 9
