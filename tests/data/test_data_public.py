"""The published files, where they are at hand."""

import pytest

from caspo.core.errors import CaspoError
from caspo.data.catalogue import BENCHMARKS
from caspo.data.sources import load_problems, load_test_sets
from caspo.grading import rule_named
from caspo.recipe.data import DataSettings

SIZES = {
    "math500": 500,
    "minerva": 272,
    "olympiadbench": 675,
    "aime24": 30,
    "aime25": 30,
    "amc23": 40,
    "gsm8k": 1319,
    "boardgameqa": 500,
    "cruxeval": 800,
    "strategyqa": 229,
    "tablebench": 491,
    "mmlu-pro-stem": 600,
}


@pytest.fixture(scope="module")
def sets(public_data):
    return load_test_sets(list(BENCHMARKS), DataSettings(benchmarks_dir=str(public_data / "benchmarks")))


def test_every_benchmark_is_read_whole(sets):
    assert {name: len({problem.id for problem in problems}) for name, problems in sets.items()} == SIZES


@pytest.mark.parametrize("name", BENCHMARKS)
def test_golds_given_as_the_prompt_asks_score_full_marks(sets, name):
    for problem in sets[name]:
        form = "Answer: {}" if problem.rule == "python-literal" else "So it is $\\boxed{{{}}}$."
        assert rule_named(problem.rule).grade(problem.answer, "Working.\n" + form.format(problem.answer)), problem.id
        assert problem.prompt is None if problem.rule == "math" else "{question}" in problem.prompt


@pytest.mark.parametrize(
    ("name", "known"), [("math500", ["test/number_theory/459.json"]), ("minerva", []), ("aime24", []), ("gsm8k", [])]
)
def test_worked_solutions_reach_their_golds(sets, name, known):
    missed = {p.id for p in sets[name] if not rule_named(p.rule).grade(p.answer, p.solution)}
    assert missed <= set(known)


def test_golds_and_questions_are_free_of_each_copys_wrapping(sets):
    assert {problem.answer for problem in sets["boardgameqa"]} == {"True", "False", "Uncertain"}
    assert {problem.answer for problem in sets["strategyqa"]} == {"Yes", "No"}
    assert all(problem.question.startswith("A few players") for problem in sets["boardgameqa"])
    assert all(p.question.startswith("|") and "\n\nQuestion: " in p.question for p in sets["tablebench"])
    assert all(f"\n{problem.answer}. " in problem.question for problem in sets["mmlu-pro-stem"])
    assert not any("$" in problem.answer for problem in sets["olympiadbench"])
    assert not any(set(problem.question) & set("\f\t") for problem in sets["aime25"])
    assert all(p.answer.lstrip("-").isdigit() and "####" in p.solution for p in sets["gsm8k"])
    assert "025" in {problem.answer for problem in sets["aime24"]}


@pytest.mark.parametrize(
    ("file", "count"),
    [
        ("train/gsm8k_train_2000.jsonl", 2000),
        ("train/svamp.json", 1000),
        ("train/multiarith.jsonl", 600),
        ("benchmarks/tablebench_official_example.jsonl", 30),
    ],
)
def test_other_files_read_as_they_are(public_data, file, count):
    assert len(load_problems(str(public_data / file), DataSettings())) == count


def test_the_math_sample_has_one_row_without_an_answer_and_one_with_a_mangled_one(public_data, caplog):
    file = str(public_data / "train" / "math_train_2000.jsonl")
    with pytest.raises(CaspoError, match=r"line 1436: the answer .* is empty.* Also broken: line 1830 "):
        load_problems(file, DataSettings())
    assert len(load_problems(file, DataSettings(skip_broken=True))) == 1998
    assert "line 1830: the answer is '2007+" in caplog.text
