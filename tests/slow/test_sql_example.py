"""examples/sql from an installed wheel, in a folder outside the repository, on a tiny model."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from caspo.core.records import Attempt, Pair
from caspo.models.codec import Codec
from caspo.runs.run import Run
from tests.loop import sets
from tests.tiny import make_model
from tests.wheel import install

TINY = (
    "model=model",
    "rounds=1",
    "sft.problems=60",
    "sft.epochs=12",
    "sft.batch_size=4",
    "sft.learning_rate=3e-3",
    "data.per_round=24",
    "data.held_out_size=8",
    "search.paths=3",
    "train.device=cpu",
    "train.precision=fp32",
    "tracking.enabled=false",
)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = shutil.copytree(Path(__file__).parents[2] / "examples" / "sql", tmp_path_factory.mktemp("mine") / "sql")
    make_model(folder / "model", initializer_range=0.02)
    command, options = install(folder)
    done = subprocess.run([command, "run", "recipe.yaml", "--out", "run", *sets(*TINY)], capture_output=True, **options)
    assert done.returncode == 0, done.stderr
    (folder / "said").write_text(done.stderr)
    return folder


@pytest.fixture
def run(project, monkeypatch):
    monkeypatch.chdir(project)
    return Run.open("run")


def test_the_checker_gives_pairs_and_scores(run):
    pairs = list(run.store.require("round-1/pair").read("pairs", Pair))
    assert any(pair.kind == "wrong" for pair in pairs)
    assert all(run.recipe.system in Codec(Path("model")).decode(pair.prefix_ids) for pair in pairs[:2])
    attempts = list(run.store.require("round-1/validate").read("attempts", Attempt))
    right = [attempt.answer for attempt in attempts if attempt.score]
    assert 0 < len(right) < len(attempts) and all(answer.startswith("SELECT") for answer in right)


def test_it_is_reported_and_exported_without_its_checker(run, caspo, tmp_path, monkeypatch):
    recipe = json.loads(Path("run/recipe.json").read_text())
    recipe["data"]["rule"] = "gone.py:same_rows"
    shutil.copytree("run", tmp_path / "run")
    monkeypatch.chdir(tmp_path)
    Path("run/recipe.json").write_text(json.dumps(recipe))
    assert caspo("report", "run")[0] == caspo("export", "run")[0] == 0
    for name, column in (("pairs", "prompt"), ("steps", "messages")):
        system, user = pq.read_table(f"run/export/data/{name}.parquet")[column][0].as_py()
        assert (system["content"], user["role"]) == (run.recipe.system, "user")


def test_evaluate_and_annotate_ask_the_checker(run, caspo):
    solved = {each.problem_id for each in run.store.require("round-1/validate").read("attempts", Attempt) if each.score}
    row = next(problem.row for problem in run.problems("validation") if problem.id in solved)
    respelled = row | {"answer": row["answer"].lower()}
    Path("quiz.jsonl").write_text(json.dumps(respelled))
    common = ["--model", run.model(1), *sets("data.rule=checker.py:same_rows", f"system={run.recipe.system}")]
    assert json.loads(caspo("evaluate", "--benchmark", "quiz.jsonl", "--json", *common)[1])[0]["accuracy"] == 1
    Path("tries.json").write_text(json.dumps([respelled | {"response": each} for each in (row["answer"], "SELECT 0")]))
    lines = caspo("annotate", "tries.json", *common)[1].splitlines()
    assert [json.loads(line)["correct"] for line in lines] == [True, False]


def test_the_model_answers_as_it_was_trained_to_and_names_no_code(run, caspo):
    assert ".py" not in Path(run.model(1), "caspo.json").read_text() and "boxed" not in Path("said").read_text()
    problem, attempt = run.problems("validation")[0], next(run.store.require("round-1/validate").rows("attempts"))
    output = caspo("solve", problem.question, "--model", run.model(1), "--strategy", "greedy", "--json")[1]
    assert json.loads(output)["answer"] == attempt["answer"]
    status, _, error = caspo("evaluate", "--model", run.model(1), "--benchmark", "problems.jsonl")
    assert status == 2 and "Set data.rule to that checker" in error


def test_the_api_runs_it_with_the_examples_critic(project, run):
    overrides = dict(each.split("=") for each in TINY) | {"critic.kind": "critic.py:first_error"}
    for stage in ("prepare", "sft"):
        shutil.copytree(project / "run" / stage, project / "criticised" / stage)
    script = f"import caspo; print(caspo.run('recipe.yaml', out='criticised', overrides={overrides!r}).model)"
    environment = os.environ | {"PYTHONPATH": str(project / "site")}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=project, env=environment, text=True)
    model = printed.splitlines()[-1]  # DeepSpeed prints a line when TRL imports it
    labels = Run.open("criticised").store.require("round-1/pair").stats["labels"]
    assert labels["wrong"] and labels["correct"] and Path(model, "config.json").exists()
