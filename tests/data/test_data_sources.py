import json

import pytest
import typer
from pydantic import ValidationError
from typer.testing import CliRunner

from caspo.cli.problems import problems
from caspo.core.errors import CaspoError
from caspo.data.catalogue import SUITES
from caspo.data.sources import fetch_benchmarks, load_problems, load_test_sets
from caspo.recipe.data import DataSettings

ROWS = [{"text": f"q{level}", "key": "yes", "meta": {"level": level}} for level in (1, 2, 3)]
MAPPING = {"question": "text", "answer": "key"}
CRUX = {"code": "def f(x):\n    return x", "input": "'a'", "output": "'a'", "id": "s0"}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CASPO_BENCHMARKS", raising=False)
    (tmp_path / "sets").mkdir()
    (tmp_path / "mine.json").write_text(json.dumps(ROWS))
    (tmp_path / "code.jsonl").write_text(json.dumps(CRUX))
    for name in ("plain.csv", "sets/plain.csv", *(f"sets/{name}.csv" for name in SUITES["math"])):
        (tmp_path / name).write_text("question,answer\nq,025\n")


def test_where_selects_training_rows_without_renumbering_them(caplog):
    data = DataSettings(columns=MAPPING, where={"meta.level": [2, 3]})
    assert [(p.id, p.question) for p in load_problems("mine.json", data)] == [("row-2", "q2"), ("row-3", "q3")]
    assert "took the 2 of 3 rows" in caplog.text
    assert len(load_test_sets(["mine.json"], data)["mine"]) == 3


@pytest.mark.parametrize(
    ("where", "message"),
    [({"meta.level": "Level 2"}, "no row where .* meta.level is '1'"), ({"level": 2}, "no column 'level'")],
)
def test_a_selection_that_matches_nothing_is_an_error(where, message):
    with pytest.raises(CaspoError, match=message):
        load_problems("mine.json", DataSettings(columns=MAPPING, where=where))


def test_test_sets_of_every_kind():
    data = DataSettings(columns=MAPPING, benchmarks_dir="sets")
    sets = load_test_sets(["math", "aime24", "plain.csv", "mine.json", "cruxeval=code.jsonl"], data)
    assert list(sets) == [*SUITES["math"], "plain", "mine", "cruxeval"]
    assert sets["aime24"][0].answer == sets["plain"][0].answer == "025"
    assert sets["aime24"][0].prompt is None
    (crux,) = sets["cruxeval"]
    assert (crux.answer, crux.rule) == ("'a'", "python-literal")
    assert crux.question.endswith("f('a')")
    assert "Answer: <literal>" in crux.prompt


def test_the_folder_can_come_from_the_environment(monkeypatch):
    monkeypatch.setenv("CASPO_BENCHMARKS", "sets")
    assert load_problems("amc23", DataSettings())[0].answer == "025"


def test_a_recipe_adds_a_benchmark():
    own = {"source": "mine.json", "columns": MAPPING, "where": {"meta.level": 3}, "rule": "yes-no"}
    data = DataSettings(benchmarks={"own": own, "terse": own | {"prompt": "Q: {question}"}}, benchmarks_dir="sets")
    sets = load_test_sets(["own", "terse"], data)
    assert [(p.question, p.rule) for p in sets["own"]] == [("q3", "yes-no")]
    assert "Yes or No" in sets["own"][0].prompt
    assert sets["terse"][0].prompt == "Q: {question}"
    with pytest.raises(ValidationError, match="yes-no"):
        DataSettings(benchmarks={"own": own | {"rule": "yesno"}})


def test_the_generator_keeps_its_test_problems_apart():
    train = load_problems("word-problems", DataSettings())
    test = load_test_sets(["word-problems"], DataSettings())["word-problems"]
    assert train
    assert test
    assert not {p.id for p in train} & {p.id for p in test}


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["MATH-500"], "Did you mean math500"),
        (["crux=code.jsonl"], "Did you mean cruxeval"),
        (["gsm8k"], "sets has no gsm8k.jsonl.* caspo fetch sets gsm8k"),
        (["sets/missing.jsonl"], "No such file"),
        (["plain.csv", "sets/plain.csv"], "both be reported as 'plain'"),
        (["strategyqa=plain.csv"], "line 2: the answer is '025'"),
        (["boardgameqa=code.jsonl"], "needs the column 'example'"),
    ],
)
def test_bad_names(names, message):
    with pytest.raises(CaspoError, match=message):
        load_test_sets(names, DataSettings(benchmarks_dir="sets"))


def command(*arguments):
    app = typer.Typer()
    app.command()(problems)
    return [json.loads(line) for line in CliRunner().invoke(app, arguments, catch_exceptions=False).stdout.splitlines()]


def test_the_command_prints_json_lines():
    assert command("plain.csv") == [{"id": "row-1", "question": "q", "answer": "025", "solution": None}]
    assert command("code.jsonl", "--benchmark", "cruxeval")[0]["id"] == "s0"
    mapped = command("mine.json", "--set", "data.columns.question=text", "--set", "data.columns.answer=key")
    assert [row["question"] for row in mapped] == ["q1", "q2", "q3"]


def test_fetching_replaces_no_file_that_differs(tmp_path):
    (tmp_path / "source.csv").write_text("question,answer\nWhat is 1 + 1?,2\n")
    data = DataSettings(benchmarks={"mine": {"source": str(tmp_path / "source.csv")}})
    for _ in range(2):
        assert list(fetch_benchmarks(["mine"], str(tmp_path), data)) == [("mine", 1)]
    (tmp_path / "mine.jsonl").write_text("my own notes")
    with pytest.raises(CaspoError, match="exists and differs"):
        list(fetch_benchmarks(["mine"], str(tmp_path), data))
    assert (tmp_path / "mine.jsonl").read_text() == "my own notes"
