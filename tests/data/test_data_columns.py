import pytest

from caspo.core.errors import CaspoError
from caspo.core.records import Problem
from caspo.data.columns import to_problems
from caspo.data.rows import Row
from caspo.recipe.data import Columns

GOOD = {"question": "q", "answer": "1"}


def convert(*values, columns=None, **options):
    rows = [Row(f"f, line {line}", row) for line, row in enumerate(values, 1)]
    return to_problems(rows, Columns(**columns or {}), **options)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({"Problem": " q ", "FINAL ANSWER": "025", "ID": 0}, ("0", "q", "025", None)),
        ({"problem": "q", "question": "q", "prompt": "Solve q", "answer": 0}, ("row-1", "q", "0", None)),
        ({"Body": "Al has 3.", "Question": "How many?", "Answer": 3.0}, ("row-1", "Al has 3. How many?", "3.0", None)),
        ({"iIndex": 4, "sQuestion": "q", "lSolutions": [8]}, ("4", "q", "8", None)),
        ({"input": "q", "target": 8}, ("row-1", "q", "8", None)),
        ({"question": "q", "answer": "<<1+1=2>>\n#### 1,200"}, ("row-1", "q", "1200", "<<1+1=2>>\n#### 1,200")),
        ({"query": "q", "solution": "So\n#### 5\nIt is 5"}, ("row-1", "q", "5", "So\n#### 5\nIt is 5")),
        (
            {"problem": "q", "solution": "So \\boxed{\\frac{1}{2}}"},
            ("row-1", "q", "\\frac{1}{2}", "So \\boxed{\\frac{1}{2}}"),
        ),
        ({"question": "q", "answer": "$\\boxed{7}$"}, ("row-1", "q", "7", None)),
        ({"a": {"b": {"question": "q", "target": "2", "solution": "s"}}, "id": "x"}, ("x", "q", "2", "s")),
        (
            {"prompt": [{"role": "system"}, {"role": "user", "content": "q"}], "reward_model": {"ground_truth": "2"}},
            ("row-1", "q", "2", None),
        ),
    ],
)
def test_usual_layouts(values, expected):
    assert convert(values) == [Problem(*expected)]


def test_mapped_columns_win_and_reach_into_objects_and_lists():
    values = {"question": "no", "id": "no", "Task": {"turns": [{"text": "q"}]}, "key.v2": "1/2", "body": "no"}
    columns = {"question": "task.turns.0.text", "answer": "key.v2", "id": ""}
    assert convert(values, columns=columns) == [Problem("row-1", "q", "1/2")]


def test_fields_beside_a_mapped_question_are_found():
    values = {"task": {"text": "q", "answer": "1", "solution": "s"}}
    assert convert(values, columns={"question": "task.text"}) == [Problem("row-1", "q", "1", "s")]


def test_of_boxes_that_differ_the_last_is_taken_and_reported(caplog):
    assert convert({"question": "q", "solution": "\\boxed{1} and \\boxed{9}"})[0].answer == "9"
    assert "line 1: the solution's boxes differ" in caplog.text


@pytest.mark.parametrize("answer", ["b", "B", "ten"])
def test_options_are_lettered_and_scored_as_a_choice(answer):
    (problem,) = convert({"question": "q", "options": ["two", "ten"], "answer": answer})
    assert (problem.question, problem.answer, problem.rule) == ("q\n\nA. two\nB. ten", "B", "choice")
    assert "letter" in problem.prompt


def test_latex_that_lost_its_backslash_is_restored_and_reported(caplog):
    (problem,) = convert({"question": "2 \times 3\tand", "answer": "\frac{1}{2}"})
    assert (problem.question, problem.answer) == ("2 \\times 3\tand", "\\frac{1}{2}")
    assert "line 1: restored LaTeX in the answer" in caplog.text


def test_a_long_answer_is_kept_and_reported(caplog):
    assert convert({"question": "q", "answer": "word " * 100})[0].answer == ("word " * 100).strip()
    assert "as long as a worked" in caplog.text


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"question": "q", "answer": " ", "solution": "\\boxed{1}"}, r"the answer \('answer'\) is empty"),
        ({"question": None, "answer": "1"}, "the question .* is empty"),
        ({"text": "q", "meta": {"key": "1"}}, "data.columns.question to one of: 'text', 'meta.key'"),
        ({"code": "def f(x): ...", "input": "1", "answer": "1"}, "no column is named like a question"),
        ({"question": "q", "solution": "It is 4."}, "the solution has no answer"),
        ({"question": "q", "problem": "other", "answer": "1"}, "'question' and 'problem' differ"),
        ({"question": "q", "answer": "1", "Answer": "2"}, "'answer' and 'Answer' differ"),
        ({"question": "q", "answer": [["1", "2"], "3"]}, "holds a list"),
        ({"sQuestion": "q", "lSolutions": [1, 2]}, "holds a list"),
        ({"question": "q", "answer": "#NAME?"}, "spreadsheet error"),
        ({"question": "q", "answer": "So \\boxed{}."}, "empty or not closed"),
        ({"question": "Total", "answer": "9"}, "row of totals"),
        ({"question": "q\ud83d", "answer": "1"}, "lone surrogate"),
        ({"id": "row-1", **GOOD}, "also that of f, line 1"),
        ({"question": "q", "choices": ["2", "1"], "answer": 1}, "does not single out an option"),
        ({"question": "q", "choices": "a or b", "answer": "a"}, "not a list"),
    ],
)
def test_a_broken_row_stops_the_read_or_is_reported_and_skipped(caplog, values, cause):
    with pytest.raises(CaspoError, match=f"f, line 2: .*{cause}.*data.skip_broken"):
        convert(GOOD, values, GOOD)
    assert [problem.id for problem in convert(GOOD, values, GOOD, skip_broken=True)] == ["row-1", "row-3"]
    assert "Skipped f, line 2: " in caplog.text


def test_an_error_counts_the_broken_rows():
    with pytest.raises(
        CaspoError, match=r"line 2: .* Also broken: line 3, line 4, line 5, line 6, … \(9 rows in all\)"
    ):
        convert(GOOD, *[{"question": "q"}] * 9)


def test_skipping_never_leaves_nothing():
    with pytest.raises(CaspoError, match="there is no column 'text'"):
        convert(GOOD, columns={"question": "text"}, skip_broken=True)


def test_an_answer_is_optional_where_none_is_needed():
    assert convert({"problem": "q", "solution": "s"}, need_answer=False) == [Problem("row-1", "q", "", "s")]
