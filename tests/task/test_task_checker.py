import json
import os
from pathlib import Path

import pytest

from caspo.core.errors import CaspoError
from caspo.data.sources import load_problems, load_test_sets
from caspo.grading import rule_named
from caspo.grading.problems import is_correct
from caspo.recipe.load import build_recipe, load_recipe
from caspo.recipe.prompts import PAPER_PROMPT
from caspo.runs.run import DECODING, Run
from caspo.stages.prepare import prepare
from caspo.store.artifacts import Store

EXAMPLE = Path(__file__).parents[2] / "examples" / "sql"
CHECKER = """
import os, sqlite3
def check(problem, response):
    print("noise")
    if response == "hang":
        endless = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x FROM n) SELECT COUNT(*) FROM n"
        sqlite3.connect(":memory:").execute(endless)
    if response == "crash":
        os._exit(1)
    if response == "raise":
        raise KeyError("lost")
    return 1 if response == "number" else response in (problem.answer or None, problem.row["meta"]["word"])
def stuck(problem, response):
    return check(problem, "hang")
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(CHECKER)
    rows = [{"id": f"p{n}", "question": f"Say word {n}.", "meta": {"word": f"w{n}"}} for n in range(6)]
    rows[1]["answer"] = ["x", "y"]
    Path("train.jsonl").write_text("\n".join(map(json.dumps, rows)))


def recipe_with(**data):
    data = {"train": "train.jsonl", "rule": "mine.py:check"} | data
    return build_recipe({"model": "none", "tracking": {"enabled": False}, "data": data}, [], "test")


def grader(**settings):
    data = recipe_with(**settings).data
    problems = load_problems(data.train, data)
    return lambda number, response: is_correct(problems[number], response, data)


def test_it_sees_the_row_and_each_accepted_answer_and_needs_none(capfd):
    grade = grader()
    assert [grade(0, response) for response in ("w0", "w1", "")] == [True, False, False]
    assert [grade(1, response) for response in ("x", "y", "z")] == [True, True, False]
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize(("response", "cause"), [("raise", "KeyError: 'lost'\n.*mine.py"), ("number", "returned 1")])
def test_one_that_raises_or_gives_no_bool_names_the_problem(response, cause):
    with pytest.raises(CaspoError, match=f"mine.py:check failed on problem p2 .*{cause}"):
        grader()(2, response)


def test_responses_that_hang_in_c_or_crash_it_are_wrong_and_end_nothing(caplog):
    grade = grader(checker_seconds=0.4)
    assert not any([grade(0, "hang"), grade(2, "crash"), grade(3, "hang")])
    assert "took more than 0.4 s on problem p0" in caplog.text and "crashed on problem p2" in caplog.text
    assert grade(4, "w4")


def test_one_that_always_hangs_is_told_before_a_model_is_loaded():
    with pytest.raises(CaspoError, match=r"even on the problems' own answers.*data.checker_seconds"):
        prepare(Run(recipe_with(rule="mine.py:stuck", checker_seconds=0.05, train_size=2), Store("out")))


@pytest.mark.parametrize(
    ("rule", "cause"), [("gone.py:check", "No such file"), ("mine.py:f", "defines no f"), ("gone:f", "no such module")]
)
def test_one_that_cannot_be_loaded_is_named(rule, cause):
    with pytest.raises(CaspoError, match=cause):
        prepare(Run(recipe_with(rule=rule), Store("out")))


def test_a_module_on_the_callers_path_serves(monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    assert grader(rule="mine:check")(0, "w0")


def test_its_source_is_in_the_fingerprint_and_its_folder_is_not():
    run = Run(recipe_with(), Store("out"))
    prepare(run)
    assert {(each.rule, each.checker) for each in run.problems("train")} == {("checker", "data.rule")}
    os.renames("mine.py", "moved/mine.py")
    prepare(Run(recipe_with(rule="moved/mine.py:check", checker_seconds=3), Store("out")))
    Path("moved/mine.py").write_text(CHECKER + "# edited")
    edited = Run(recipe_with(rule="moved/mine.py:check"), Store("out"))
    assert edited.settings(*DECODING) != run.settings(*DECODING)
    with pytest.raises(CaspoError, match=r"source of data\.rule was"):
        prepare(edited)


def test_an_edit_does_not_reach_a_run_that_is_under_way():
    grade = grader()
    assert grade(0, "w0")
    Path("mine.py").write_text("def check(problem, response): return False")
    assert not grade(5, "crash") and grade(5, "w5")
    assert not grader()(5, "w5")


def test_its_process_ends_with_the_recipe():
    Path("mine.py").write_text("import os\nopen('pid', 'w').write(str(os.getpid()))\ndef check(*_): return True")
    assert grader()(0, "")
    with pytest.raises(ProcessLookupError):
        os.kill(int(Path("pid").read_text()), 0)


def test_only_the_recipe_names_code():
    with pytest.raises(CaspoError, match="Unknown grading rule"):
        rule_named("mine.py:check")
    with pytest.raises(CaspoError, match=r"Set data\.rule to that checker"):
        grader(rule="checker")


def test_each_test_set_has_its_own_rule_and_a_prompt_to_suit_it():
    for name in ("sums.csv", "gsm8k.csv"):
        Path(name).write_text("question,answer\n1 + 1?,2")
    own = {"source": "train.jsonl"}
    benchmarks = {"same": own, "other": own | {"rule": "mine.py:stuck"}, "sums": {"source": "sums.csv", "rule": "math"}}
    sets = load_test_sets([*benchmarks, "train.jsonl", "gsm8k.csv"], recipe_with(benchmarks=benchmarks).data)
    assert {name: (first.checker, first.prompt) for name, (first, *_) in sets.items()} == {
        "same": ("data.rule", None),
        "train": ("data.rule", None),
        "other": ("data.benchmarks.other.rule", None),
        "sums": (None, PAPER_PROMPT),
        "gsm8k": (None, PAPER_PROMPT),
    }


def test_the_examples_checker_runs_queries_and_lets_none_write():
    data = load_recipe(str(EXAMPLE / "recipe.yaml")).data
    problems = load_problems(str(EXAMPLE / data.train), data)
    assert all(is_correct(problem, problem.answer, data) for problem in problems)
    count, newest_first = problems[0], problems[-1]
    assert is_correct(count, "So:\n```sql\nselect count(title) from books where genre like 'TRAVEL';\n```", data)
    for wrong in ("SELECT COUNT(*) FROM books", "DROP TABLE books", "ATTACH 'new.db' AS new", "I cannot", "\0", ""):
        assert not is_correct(count, wrong, data)
    assert not Path("new.db").exists()
    assert not is_correct(newest_first, newest_first.answer.removesuffix(" DESC"), data)
