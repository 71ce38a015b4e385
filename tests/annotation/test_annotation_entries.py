import json

import pytest

from caspo.annotation.entries import read_entries
from caspo.core.errors import CaspoError
from caspo.recipe.data import DataSettings

WORK, REFERENCE = "1 + 1 = 3\n\n\\boxed{3}", "1 + 1 = 2\n\n\\boxed{2}"


@pytest.fixture
def write(tmp_path):
    def file(*rows, name="rows.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps({"question": "1 + 1?"} | row) + "\n" for row in rows))
        return str(tmp_path / name)

    return file


@pytest.mark.parametrize(
    ("row", "work", "gold", "reference"),
    [
        ({"solution": WORK}, WORK, "", None),
        ({"Solution": WORK, "answer": 2}, WORK, "2", None),
        ({"solution": WORK, "reference_solution": REFERENCE}, WORK, "2", REFERENCE),
        ({"response": WORK, "solution": REFERENCE}, WORK, "2", REFERENCE),
        ({"steps": ["a", "b"], "solution": REFERENCE}, ["a", "b"], "2", REFERENCE),
        ({"steps": WORK.split("\n\n"), "solution": WORK}, WORK.split("\n\n"), "", None),
        ({"steps": None, "solution": WORK}, WORK, "", None),
        ({"steps": [{"text": "a\n", "label": "wrong"}]}, ["a\n"], "", None),
        ({"solution": WORK, "answer": "It is 2.\n#### 2"}, WORK, "2", "It is 2.\n#### 2"),
        ({"answer": "1+1=<<1+1=2>>2\n#### 2"}, "1+1=2\n\nThe answer is \\boxed{2}.", "2", None),
    ],
)
def test_the_solution_under_review_is_never_its_own_reference(write, row, work, gold, reference):
    (entry,) = read_entries(write(row), DataSettings())
    assert (entry.work, entry.problem.answer, entry.problem.solution) == (work, gold, reference)


def test_other_columns_can_be_named(write):
    file = write({"out": {"text": WORK}, "solution": REFERENCE})
    (entry,) = read_entries(file, DataSettings(), column="out.text")
    assert (entry.work, entry.problem.solution) == (WORK, REFERENCE)
    (entry,) = read_entries(write({"out": WORK}), DataSettings(columns={"solution": "out"}))
    assert (entry.work, entry.problem.answer) == (WORK, "")


def test_ids_may_repeat_and_both_kinds_of_label_are_read(write):
    rows = [{"id": 7, "label": 1}, {"id": 7, "label": -1}, {"labels": [False, True]}, {"label": "algebra"}]
    entries = read_entries(write(*(row | {"steps": ["a", "b"]} for row in rows)), DataSettings())
    assert [(each.problem.id, each.first_wrong) for each in entries] == [
        ("7", 1),
        ("7", -1),
        ("row-3", 0),
        ("row-4", None),
    ]


def test_golds_are_joined_by_question_and_a_rows_own_answer_stands(write):
    golds = write({"question": "1+1", "solution": REFERENCE}, name="golds.jsonl")
    file = write({"id": "a", "steps": ["x"]}, {"id": "b", "steps": ["x"], "answer": "10"})
    joined, own = (each.problem for each in read_entries(file, DataSettings(), source=golds, need_answer=True))
    assert (joined.id, joined.question, joined.answer, joined.solution) == ("a", "1 + 1?", "2", REFERENCE)
    assert (own.answer, own.solution) == ("10", None)
    with pytest.raises(CaspoError, match="different answers"):
        read_entries(file, DataSettings(), source=write({"answer": 2}, {"answer": 3}, name="two.jsonl"))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"answer": "2"}, "no `steps` or `solution`"),
        ({"steps": []}, "'steps' is empty"),
        ({"response": "", "solution": REFERENCE}, "'response' is empty"),
        ({"steps": "a, b"}, "not a list"),
        ({"steps": ["a", " "]}, "step 1 of 'steps' is empty"),
        ({"steps": ["\ud800"]}, "surrogate"),
        ({"steps": ["a"], "label": 1}, "the label is 1"),
        ({"steps": ["a"], "labels": [True, True]}, "2 labels for 1 steps"),
        ({"solution": WORK}, "need a gold answer"),
        ({"solution": WORK, "question": ""}, "question"),
    ],
)
def test_a_broken_row_is_named(write, caplog, row, message):
    file = write({"steps": ["a"], "answer": "2"}, row)
    with pytest.raises(CaspoError, match=f"line 2: .*{message}"):
        read_entries(file, DataSettings(), need_answer=True)
    assert len(read_entries(file, DataSettings(skip_broken=True), need_answer=True)) == 1
    assert "line 2" in caplog.text


def test_lost_backslashes_are_restored_with_a_warning(write, caplog):
    (entry,) = read_entries(write({"steps": ["\boxed{2}"]}), DataSettings())
    assert entry.work == ["\\boxed{2}"]
    assert "restored LaTeX" in caplog.text


def test_processbench_reads_as_published(public_data):
    golds = str(public_data / "benchmarks" / "gsm8k_test.jsonl")
    file = str(public_data / "steps" / "processbench_gsm8k.json")
    entries = read_entries(file, DataSettings(), source=golds, need_answer=True)
    assert (len(entries), sum(each.first_wrong == -1 for each in entries)) == (400, 193)
    assert len(read_entries(file.replace("gsm8k.json", "math.json"), DataSettings())) == 1000
