"""What `prepare` notices when it runs again, and what it knows of a model that an earlier run trained."""

import json
import shutil
from pathlib import Path

import pytest

from caspo.core.errors import CaspoError
from caspo.core.records import Problem
from caspo.recipe.load import build_recipe
from caspo.runs.run import Run
from caspo.runs.trained_on import set_apart, training_problems
from caspo.stages.prepare import prepare
from caspo.store.artifacts import Store

STORED = Path(__file__).parents[1] / "stored" / "format-1"


def write(path, questions):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text("".join(json.dumps({"question": each, "answer": "1"}) + "\n" for each in questions))


def prepared(out="out", model="model", **data):
    settings = {"model": model, "sft": {"problems": 0}, "critic": {"kind": "rollout"}}
    run = Run(build_recipe(settings | {"data": {"train": "train.jsonl"} | data}, [], "test"), Store(out))
    prepare(run)
    return run


def questions(problems):
    return {problem.question for problem in problems}


def model_in(run):
    """The stored run's warm-up weights, published as this run's."""
    with run.store.job("sft", {}, [run.store.require("prepare")]).drafting() as draft:
        shutil.copytree("model", draft.folder, dirs_exist_ok=True)
    return run.store.require("sft").uri


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "work"))
    monkeypatch.delenv("CASPO_BENCHMARKS", raising=False)
    write("train.jsonl", [f"Add {number}." for number in range(10)])
    write("sets/math500.jsonl", ["Add 1.", "Halve 2."])


@pytest.fixture
def stored():
    return Run.open("run")


@pytest.mark.parametrize(
    ("data", "file"),
    [
        ({"test": ["math500"]}, "sets/math500.jsonl"),
        ({"train": "amc23"}, "sets/amc23.jsonl"),
        ({"test": ["math"]}, "sets/aime24.jsonl"),
        ({"test": ["sets:amc23.jsonl"]}, "sets/amc23.jsonl"),
    ],
)
def test_an_edited_file_in_a_folder_is_noticed(data, file, monkeypatch):
    monkeypatch.setenv("CASPO_BENCHMARKS", "sets")
    for name in ("amc23", "aime24", "minerva", "olympiadbench"):
        write(f"sets/{name}.jsonl", "abcde")
    assert prepared(**data).store.require("prepare").manifest == prepared(**data).store.require("prepare").manifest
    write(file, "abcdef")
    with pytest.raises(CaspoError, match=r"contents of .* was '\w+' and is now"):
        prepared(**data)


def test_the_folder_of_benchmarks_may_move_or_give_way_to_the_hub():
    first = prepared(test=["math500"], benchmarks_dir="sets").store.require("prepare").manifest
    Path("sets").rename("elsewhere")
    assert prepared(test=["math500"], benchmarks_dir="elsewhere").store.require("prepare").manifest == first
    assert prepared(test=["math500"]).store.require("prepare").manifest == first


@pytest.mark.parametrize(
    ("data", "file"),
    [
        ({}, "train.jsonl"),
        ({"test": ["sets/math500.jsonl"]}, "sets/math500.jsonl"),
        ({"test": ["amc23=sets/math500.jsonl"]}, "sets/math500.jsonl"),
        ({"test": ["own"], "benchmarks": {"own": {"source": "sets/math500.jsonl"}}}, "sets/math500.jsonl"),
        ({"test": ["math500"], "benchmarks_dir": "sets"}, "sets/math500.jsonl"),
    ],
)
def test_a_missing_file_is_named_and_nothing_is_to_be_deleted(data, file):
    first = prepared(**data).store.require("prepare").manifest
    Path(file).rename("away")
    with pytest.raises(CaspoError, match=Path(file).name) as refusal:
        prepared(**data)
    assert "delete" not in str(refusal.value).lower()
    Path("away").rename(file)
    assert prepared(**data).store.require("prepare").manifest == first


def test_math_levels_3_5_holds_nothing_of_math500_whatever_is_tested():
    rows = [{"problem": f"Add {number}", "level": "Level 4", "solution": "\\boxed{1}"} for number in range(6)]
    Path("sets/math-levels-3-5.json").write_text(json.dumps(rows))
    run = prepared(train="math-levels-3-5", benchmarks_dir="sets")
    kept = [problem for name in ("train", "validation", "test-held-out") for problem in run.problems(name)]
    assert questions(kept) == {"Add 0", "Add 2", "Add 3", "Add 4", "Add 5"}


@pytest.mark.parametrize("round_", [0, 1])
def test_a_run_scores_apart_what_its_model_was_trained_on(stored, round_):
    seen, unseen = stored.problems("train")[0].question.upper(), stored.problems("test-held-out")[0].question
    write("quiz.jsonl", [seen, unseen])
    write("drill.jsonl", [seen])
    run = prepared(model=stored.model(round_), test=["quiz.jsonl", "drill.jsonl"])
    found = {name: questions(run.problems(f"test-{name}")) for name in run.benchmarks}
    assert found == {"quiz": {unseen}, "quiz-trained-on": {seen}, "drill-trained-on": {seen}}
    assert prepared("plain", test=["quiz.jsonl"]).benchmarks == ["quiz"]


def test_a_model_inherits_what_its_start_was_trained_on_even_once_that_run_is_gone(stored):
    earlier, run = questions(stored.problems("train")), prepared(model=stored.model(1))
    shutil.rmtree("run")
    assert questions(training_problems(model_in(run))) == earlier | questions(run.problems("train"))


def test_a_run_that_recorded_no_inheritance_is_followed_to_its_start(stored):
    run = prepared()
    model, recipe = model_in(run), json.loads(Path("out/recipe.json").read_text())
    for start, inherited in [(stored.model(1), questions(stored.problems("train"))), (model, set())]:
        Path("out/recipe.json").write_text(json.dumps(recipe | {"model": start}))
        assert questions(training_problems(model)) == inherited | questions(run.problems("train"))


def test_problems_prepared_after_a_model_was_trained_are_not_taken_for_its_own(caplog):
    model = model_in(prepared())
    shutil.rmtree("out/prepare")
    write("train.jsonl", "abcde")
    prepared()
    assert training_problems(model) == [] and "is not known" in caplog.text


def test_problems_prepared_for_one_model_are_not_reused_for_a_trained_one(stored):
    prepared()
    with pytest.raises(CaspoError, match="model was None"):
        prepared(model=stored.model(1))


def test_a_stored_run_goes_on_whatever_it_did_not_record(stored):
    before = stored.store.require("prepare").manifest
    data = stored.recipe.data.model_copy(update={"benchmarks_dir": "gone"})
    prepare(Run(stored.recipe.model_copy(update={"model": stored.model(0), "data": data}), stored.store))
    assert stored.store.require("prepare").manifest == before


def test_a_set_is_never_replaced_by_the_trained_part_of_another():
    problem = Problem("1", "q", "1")
    with pytest.raises(CaspoError, match="quiz-trained-on is needed"):
        set_apart({"quiz": [problem], "quiz-trained-on": [Problem("1", "r", "1")]}, [problem])
