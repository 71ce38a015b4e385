"""Rows whose gold was destroyed on the way, and sound ones that look like them."""

import json

import pytest

from caspo.core.errors import CaspoError
from caspo.data.sources import load_problems
from caspo.recipe.data import DataSettings


@pytest.fixture
def read(tmp_path):
    def problems(name, text, **settings):
        (tmp_path / name).write_text(text)
        return load_problems(str(tmp_path / name), DataSettings(**settings))

    return problems


@pytest.mark.parametrize(
    "answer",
    [
        *("3/4/2026", "03/04/26", "03.04.2026", "2026-03-04", "2026/3/4", "2026-03-04 00:00:00", "3/4/2026 0:00"),
        *("Mar-04", "4-Mar", "4-Mar-26", "04. Mrz", "04-févr", "3月4日", "3월 4일", "3:04:00 AM"),
        *("9.87654E+14", "9.88E+11", "1.26765E+30"),
        *("####", "#######", "#CALC!", "#DIV/0!", "#N/A", "#WERT!", "#¿NOMBRE?", "#NV", "Err:502"),
    ],
)
def test_what_a_spreadsheet_made_of_an_answer_is_refused_by_row(read, answer):
    table = f"question,answer\nOne?,1\nSimplify 6/8.,{answer}\n"
    with pytest.raises(CaspoError, match=r"line 3: .*spreadsheet.*retype it"):
        read("a.csv", table)
    assert [problem.answer for problem in read("a.csv", table, skip_broken=True)] == ["1"]


@pytest.mark.parametrize("answer", ["4-Mar", "2026-03-04 00:00:00", "#REF!"])
def test_the_damage_is_still_seen_once_the_table_is_json(read, answer):
    with pytest.raises(CaspoError, match=r"line 1: .*spreadsheet"):
        read("a.jsonl", json.dumps({"question": "Simplify 6/8.", "answer": answer}))


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        *(("q", answer) for answer in ("3/4", "3-4", "3:04", "1/2/3", "4.5e33", "6.02E+23", "March 4", "#3", "3-x")),
        ("q", "\\text{3/4/2026}"),
        ("What is the date a week later?", "3/4/2026"),
        ("Which is later: 2026-03-04 or 2025-12-31?", "2026-03-04"),
    ],
)
def test_sound_answers_in_a_table_stay_as_written(read, question, answer):
    assert read("a.csv", f"question,answer\n{question},{answer}\n")[0].answer == answer


@pytest.mark.parametrize("answer", ["3/4/2026", "1.23457E+11", "2,5"])
def test_outside_a_table_these_were_meant(read, answer):
    assert read("a.jsonl", json.dumps({"question": "q", "answer": answer}))[0].answer == answer


def test_a_comma_that_may_be_decimal_is_refused(read):
    table, columns = "Aufgabe;Wert\nHalve 5;2,5\nRoots?;2, 5\n", {"question": "Aufgabe", "answer": "Wert"}
    with pytest.raises(CaspoError, match="line 2: the comma in the answer '2,5'"):
        read("a.csv", table, columns=columns)
    assert [problem.answer for problem in read("a.csv", table, columns=columns, skip_broken=True)] == ["2, 5"]


@pytest.mark.parametrize(
    "table",
    [
        "question,answer,solution\nDouble 2k.,4,000\nOne?,1,It is one.\n",
        "question,answer,solution\nDouble 2100.,4,200\n",
        "question,answer,solution\nHalve 5.,2,5\n",
        "question,answer,note\nDouble 2100.,$4,200.50,\nOne?,1,\n",
        "question,answer,source\nDouble 2100.,4,200\nOne?,1,book\n",
    ],
)
def test_a_number_that_its_comma_cut_in_two_is_refused(read, table):
    with pytest.raises(CaspoError, match=r"line 2: .*comma"):
        read("a.csv", table)


@pytest.mark.parametrize("rest", ["page\nq,4,200\nr,1,17\ns,2,\n", "id\nq,4,200\nr,1,201\n", "solution\nq,4,4\n"])
def test_a_column_of_numbers_may_follow_the_answer(read, rest):
    assert read("a.csv", "question,answer," + rest)[0].answer == "4"


def test_a_table_without_a_header_is_called_that(read):
    for settings in ({}, {"columns": {"question": "text"}}):
        with pytest.raises(CaspoError, match="the header is missing") as refusal:
            read("a.tsv", "Add 3 and 4\t7\nAdd 1 and 1\t2\n", **settings)
        assert "3 and 4" not in str(refusal.value)


@pytest.mark.parametrize(
    "latex",
    [
        *(r"\tau", r"\nu", r"\rho", r"\beta", r"\bar{x}", r"\tan x", r"2\theta", r"\nabla f", r"\tfrac{1}{2}"),
        *(r"x \neq 0", r"x \ne 0", r"x \to 0", r"x \notin A", r"(1,2\rangle", r"\tilde{x}"),
    ],
)
def test_a_command_with_one_backslash_is_restored(read, latex):
    row = f'{{"question": "Is ${latex}$ it?", "answer": "{latex}", "solution": "\\boxed{{{latex}}}"}}'
    (problem,) = read("a.jsonl", row)
    assert (problem.question, problem.answer, problem.solution) == (f"Is ${latex}$ it?", latex, f"\\boxed{{{latex}}}")


@pytest.mark.parametrize("answer", [r"\nu_0", r"\neg p", r"\top", r"1 \ne x", r"\fint x", "frac{1}{2}", "5 ext{ cm}"])
def test_an_answer_that_cannot_be_restored_for_certain_is_refused(read, answer):
    with pytest.raises(CaspoError, match=r"line 1: the answer .* has lost a backslash"):
        read("a.jsonl", f'{{"question": "q", "answer": "{answer}"}}')


def test_real_tabs_and_line_breaks_stay(read):
    question = "Pick:\nd 4\ne 5\nu = 3\neq = 1\nmid = 2\nif x:\n\to = 1\n\tan = 2\nx\to\tx\tan apple"
    (problem,) = read("a.jsonl", json.dumps({"question": question, "answer": "\nu = 1\nv = 2\n"}))
    assert (problem.question, problem.answer) == (question, "u = 1\nv = 2")


@pytest.mark.parametrize(
    "row",
    [
        {"answer": "6", "solution": "3 + 3 = \\boxed{7}"},
        {"answer": "6", "solution": "3 + 3 = 7\n#### 7"},
        {"answer": "6", "solution": "It is \\boxed{6}. No, that slipped, so the answer is \\boxed{-6}."},
        {"answer": "x+1", "solution": "\\boxed{x-1}"},
        {"answer": "B", "options": ["two", "ten"], "solution": "\\boxed{A}"},
    ],
)
def test_a_solution_that_ends_in_another_answer_is_refused(read, row):
    with pytest.raises(CaspoError, match=r"line 1: the answer is .* but the solution ends in"):
        read("a.jsonl", json.dumps({"question": "q"} | row))


@pytest.mark.parametrize(
    "row",
    [
        {"answer": "0.5", "solution": "\\boxed{\\dfrac12}"},
        {"answer": "1,200", "solution": "#### 1200"},
        {"answer": "6", "solution": "Add 2 and then 4."},
        {"answer": "1, 9", "solution": "The roots are $\\boxed{1}$ and $\\boxed{9}$."},
        {"answer": "4:30", "solution": "\\boxed{4\\!:\\!30 \\text{ p.m.}}"},
        {"answer": "B", "options": ["2", "10"], "solution": "\\boxed{10}"},
        {"answer": "B", "options": ["2", "10"], "solution": "\\boxed{\\text{(B)}}"},
    ],
)
def test_a_solution_may_spell_the_answer_in_its_own_way(read, row):
    assert read("a.jsonl", json.dumps({"question": "q"} | row))[0].answer == row["answer"]
