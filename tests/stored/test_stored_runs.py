"""Runs as each format's version wrote them, with the tiny model that they started from. Never regenerate one."""

import json
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from caspo.core.records import Attempt, Pair, Problem, Solution
from caspo.runs.run import Run
from caspo.runs.summary import run_summary
from caspo.store.manifest import FORMAT

KINDS = {"attempts": Attempt, "pairs": Pair, "solutions": Solution, "train": Problem, "validation": Problem}


@pytest.fixture(params=range(1, FORMAT + 1))
def stored(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / f"format-{request.param}", tmp_path / "moved"))
    return Run.open("run")


def test_every_record_opens_and_gives_the_stored_results(stored):
    opened = set()
    for artifact in stored.store.artifacts():
        for file in artifact.fetch().glob("*.parquet"):
            if file.stem in KINDS:
                assert len(list(artifact.read(file.stem, KINDS[file.stem]))) == pq.read_metadata(file).num_rows > 0
                opened.add(file.stem)
    assert opened == set(KINDS)
    then, now = json.loads(Path("run/summary.json").read_text()), run_summary(stored)
    for old, new in zip(then["results"], now["results"], strict=True):
        assert {key: new[key] for key in old if key != "change"} == {key: old[key] for key in old if key != "change"}


def test_it_is_reported_exported_and_answers(stored, caspo):
    assert caspo("report", "run")[0] == caspo("export", "run")[0] == 0
    assert "16.7%" in Path("report.html").read_text()
    assert pq.read_metadata("run/export/data/pairs.parquet").num_rows == 7
    (first, *_), (answered, *_) = (
        stored.problems("validation"),
        stored.store.require("round-1/validate").rows("attempts"),
    )
    status, output, _ = caspo("solve", first.question, "--model", stored.model(1), "--strategy", "greedy", "--json")
    assert (status, json.loads(output)["answer"]) == (0, answered["answer"])


def test_it_goes_on_for_another_round_and_redoes_nothing(stored, caspo):
    before = stored.store.artifacts()
    status, _, error = caspo("run", "run/recipe.json", "--out", "run", "--set", "rounds=2")
    assert status == 0, error
    assert all(each in stored.store.artifacts() for each in before) and stored.store.find("round-2/train")


def test_problems_that_its_model_was_trained_on_are_scored_apart(stored, caspo):
    problems = [*stored.problems("train")[:2], stored.problems("test-held-out")[0]]
    rows = (json.dumps({"question": each.question, "answer": each.answer}) for each in problems)
    Path("quiz.jsonl").write_text("\n".join(rows))
    _, output, _ = caspo("evaluate", "--model", stored.model(1), "--benchmark", "quiz.jsonl", "--json")
    assert {each["benchmark"]: each["n"] for each in json.loads(output)} == {"quiz": 1, "quiz-trained-on": 2}


@pytest.mark.parametrize("unseen", [0, 2])
def test_a_later_run_keeps_trained_problems_out_of_its_test_accuracy(stored, caspo, unseen):
    problems = [*stored.problems("train")[:3], *stored.problems("test-held-out")[:unseen]]
    rows = (json.dumps({"question": each.question, "answer": each.answer}) for each in problems)
    Path("quiz.jsonl").write_text("\n".join(rows))
    settings = [f"model={stored.model(1)}", "rounds=0", "sft.problems=0", "data.test=quiz.jsonl"]
    status, output, error = caspo("run", "run/recipe.json", "--out", "later", *(f"--set={each}" for each in settings))
    assert status == 0 and "quiz-trained-on" in output, error
    page = Path("later/report.html").read_text()
    assert "quiz-trained-on" in page and "Mean of 2 sets" not in page
    assert ("Test accuracy" in page) == bool(unseen)
