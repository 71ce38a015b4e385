import csv
import io
import json
import pickle
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from caspo.core.errors import CaspoError
from caspo.data import arrow_rows, rows
from caspo.data.row import MAX_DEPTH, MAX_FILE_BYTES, MAX_ROW_CHARACTERS
from caspo.data.rows import as_json, as_text, read_rows

CLEAN = 'question,answer\n"Add 20, 5.\nWrite θ.",025\nHalve 1; simplify.,1/2\n'
VALUES = [{"question": "Add 20, 5.\nWrite θ.", "answer": "025"}, {"question": "Halve 1; simplify.", "answer": "1/2"}]
LINES = "".join(json.dumps(values) + "\n" for values in VALUES)
SEMICOLONS = 'question;answer\n"Add 20, 5.\nWrite θ.";025\n"Halve 1; simplify.";1/2\n'


def read(folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_rows(str(folder / name))


SAME_ROWS = {
    "clean.csv": CLEAN,
    "windows.CSV": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old-mac.csv": CLEAN.replace("\n", "\r"),
    "semicolons.csv": SEMICOLONS,
    "hinted.csv": "sep=;\n" + SEMICOLONS,
    "titled.csv": "Problems, spring term\nExported by us,\n\n" + SEMICOLONS,
    "padded.csv": 'Title,,\n,,\nquestion,answer,\n"Add 20, 5.\nWrite θ.",025,\n,,\nHalve 1; simplify.,1/2,\n,,\n',
    "header-twice.csv": CLEAN.replace("025\n", "025\nquestion,answer\n"),
    "unicode-text.txt": 'question\tanswer\n"Add 20, 5.\nWrite θ."\t025\nHalve 1; simplify.\t1/2\n'.encode("utf-16"),
    "clean.jsonl": LINES,
    "windows.jsonl": LINES.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "lines.json": LINES,
    "indented.jsonl": "".join(json.dumps(values, indent=2) + "\n" for values in VALUES),
    "array.json": json.dumps(VALUES, indent=2),
    "array.jsonl": json.dumps(VALUES),
    "wrapped.json": json.dumps({"version": 1, "problems": VALUES}),
    "no-suffix": LINES,
}


@pytest.mark.parametrize("name", SAME_ROWS)
def test_every_way_of_saving_gives_the_same_rows(tmp_path, name):
    assert [row.values for row in read(tmp_path, name, SAME_ROWS[name])] == VALUES


def test_a_title_is_passed_over_above_unusual_names_and_reported(tmp_path, caplog):
    found = read(tmp_path, "a.csv", "Problems\nSpring;;\nnr;Aufgabe;Lösung\n1;a, b, c, d;2\n2;c;3\n")
    assert found[0].values == {"nr": "1", "Aufgabe": "a, b, c, d", "Lösung": "2"}
    assert "line 1: passed over" in caplog.text
    assert "line 2: passed over" in caplog.text


def test_an_unnamed_index_column_is_part_of_the_header(tmp_path):
    assert read(tmp_path, "a.csv", ",q,a\n0,x,1\n1,y,2\n")[0].values == {"column 1": "0", "q": "x", "a": "1"}


def test_rows_know_the_line_they_start_on(tmp_path):
    assert [row.where.split(", ", 1)[1] for row in read(tmp_path, "a.csv", "\n" + CLEAN)] == ["line 3", "line 5"]
    found = read(tmp_path, "a.json", json.dumps(VALUES, indent=1))
    assert [row.where.split(", ", 1)[1] for row in found] == ["row 1", "row 2"]
    found = read(tmp_path, "a.jsonl", "".join(json.dumps(values, indent=1) + "\n" for values in VALUES))
    assert [row.where.split(", ", 1)[1] for row in found] == ["line 1", "line 5"]


def test_the_keys_of_an_object_of_rows_are_ids(tmp_path):
    assert read(tmp_path, "a.json", json.dumps({"k": VALUES[0]}))[0].values == {"id": "k", **VALUES[0]}


def test_a_lone_row_with_a_list_of_objects_is_not_unwrapped(tmp_path):
    values = {"problem": "q", "steps": [{"text": "a"}]}
    assert read(tmp_path, "a.json", json.dumps(values))[0].values == values


def test_json_numbers_keep_their_spelling(tmp_path):
    line = '{"a": 1.50, "b": 4.5e33, "c": 1E999, "d": 123456789012345678901234567890, "e": [0.10], "f": true}'
    values = read(tmp_path, "a.jsonl", line)[0].values
    assert [as_text(values[key]) for key in "abcf"] == ["1.50", "4.5e33", "1E999", "true"]
    assert as_json(values) == as_json(pickle.loads(pickle.dumps(values))) == line
    assert json.dumps(values["a"]) == "1.5"


def test_parquet_cells_are_not_retyped(tmp_path):
    table = pa.table({"a": ["025"], "b": pa.array([0.1], pa.float32()), "c": [Decimal("1.50")], "d": [float("nan")]})
    pq.write_table(table, tmp_path / "a.parquet")
    (row,) = read_rows(str(tmp_path / "a.parquet"))
    assert [as_text(value) for value in row.values.values()] == ["025", "0.1", "1.50", None]


REFUSED = {
    "wide.csv": ("question,answer\nq,1\nq,1,000\n", "line 3: 3 cells"),
    "two-cell-title.csv": (
        "Term,spring\nnr,Aufgabe,Wert\n1,a,2\n",
        "line 2: 3 cells.* start the file with a full header",
    ),
    "open-quote.csv": ('question,answer\nq,1\n"q,2\nq,3\n', "line 3: a cell starts with a double quote"),
    "twice.csv": ("question,answer,answer\nq,1,2\n", "line 1: the header has 2 columns named 'answer'"),
    "latin.csv": ("question,answer\ncafé,1\n".encode("cp1252"), "line 2: the text is not UTF-8"),
    "header.csv": ("question,answer\n", "has no rows"),
    "empty.jsonl": ("", "has no rows"),
    "cut.jsonl": (LINES + '{"question": "q"\n' + LINES, "line 3: not valid JSON"),
    "cut.json": (json.dumps(VALUES)[:-1], r"not valid JSON \(Expecting ',' delimiter at line 1, column"),
    "comma.json": (json.dumps(VALUES)[:-1] + ",\n]", "not valid JSON.* comma"),
    "latex.jsonl": ('{"question": "\\sqrt 2"}', "line 1: .* Write each backslash twice"),
    "twice.jsonl": ('{"answer": 1, "answer": 2}', "'answer' appears twice"),
    "scalar.jsonl": (LINES + "7\n", "line 3: a row must be an object"),
    "splits.json": (json.dumps({"train": VALUES, "test": VALUES}), r"several lists of rows \(train, test\)"),
    "digits.jsonl": ('{"answer": ' + "9" * 5000 + "}", "too many digits"),
    "deep.jsonl": ('{"a": ' + "[" * MAX_DEPTH + "]" * MAX_DEPTH + "}", "nested more than"),
    "deeper.jsonl": ('{"a": ' + "[" * 100_000, "nested more than"),
    "long.jsonl": ('{"a": "' + "x" * MAX_ROW_CHARACTERS + '"}', "line 1: the row is over the limit"),
    "long.json": ('[{"a": "' + "x" * MAX_ROW_CHARACTERS + 'x"}]', "line 1: the row is over the limit"),
    "long.csv": ("question,answer\nq" + "," * MAX_ROW_CHARACTERS, "line 2: the row is over the limit"),
    "book.xlsx": (b"PK\x03\x04", "is a workbook"),
    "cut.parquet": (b"PAR1 and no more", "cannot be read as Parquet"),
    "pointer.jsonl": ("version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_broken_file_is_refused_with_its_place_and_cause(tmp_path, name):
    content, message = REFUSED[name]
    with pytest.raises(CaspoError, match=f"{name}.*{message}"):
        read(tmp_path, name, content)


def test_paths_that_are_not_files(tmp_path):
    for location, message in [(tmp_path / "no.csv", "No such file"), (tmp_path, "directory"), ("s3://b", "no such")]:
        with pytest.raises(CaspoError, match=message):
            read_rows(str(location))


def test_limits_on_size(tmp_path, monkeypatch):
    with (tmp_path / "sparse.csv").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    pq.write_table(pa.table({"question": ["x" * 1000] * 1000}), tmp_path / "packed.parquet")
    (tmp_path / "many.jsonl").write_text(LINES * 600)
    monkeypatch.setattr(arrow_rows, "MAX_FILE_BYTES", 100_000)
    monkeypatch.setattr(rows, "MAX_ROWS", 1100)
    for name in ("sparse.csv", "packed.parquet", "many.jsonl"):
        with pytest.raises(CaspoError, match=f"{name} is over the limit"):
            read_rows(str(tmp_path / name))


cells = st.text('ab1 ,;|\t"\n\\é\u2028', min_size=1, max_size=12).map(lambda text: f"x{text}")


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=5), st.sampled_from(",;\t"), st.booleans())
def test_any_table_that_the_csv_module_writes_reads_back(tmp_path_factory, table, delimiter, titled):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([["My set", ""]] * titled + [["Question", "Answer"], *table])
    found = read(tmp_path_factory.getbasetemp(), "any.csv", text.getvalue())
    assert [tuple(row.values.values()) for row in found] == table
