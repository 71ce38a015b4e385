import json
import re

import pytest

from caspo.grading import last_boxed, rule_named
from caspo.grading.calculus import needs_algebra

MATH = rule_named("math")


def rows(path):
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


@pytest.mark.parametrize(
    ("name", "agreement", "false_accepts"),
    [("cases", 1.0, 0), ("hardverify", 0.93, 0), ("processbench_answers", 0.99, 5)],
)
def test_labelled_sets(public_data, name, agreement, false_accepts):
    labelled = rows(public_data / "grading" / f"{name}.jsonl")
    missed = [row for row in labelled if MATH.grade(row["gold"], row["response"]) != row["correct"]]
    assert 1 - len(missed) / len(labelled) >= agreement
    assert sum(not row["correct"] for row in missed) <= false_accepts


@pytest.mark.parametrize(
    ("name", "rule", "gold_of"),
    [
        ("math500", "math", lambda row: row["answer"]),
        ("minerva_math", "math", lambda row: last_boxed(row["solution"])),
        ("olympiadbench", "math", lambda row: row["final_answer"][0]),
        ("aime24", "math", lambda row: row["answer"]),
        ("aime25", "math", lambda row: str(row["answer"])),
        ("amc23", "math", lambda row: str(row["answer"])),
        ("gsm8k_test", "math", lambda row: row["answer"].rpartition("#### ")[2]),
        ("mmlu_pro_stem_sample", "choice", lambda row: row["answer"]),
        ("boardgameqa_500", "boardgame", lambda row: row["gt_answer"]),
        ("tablebench_491", "table", lambda row: row["gt_answer"]),
        ("cruxeval", "python-literal", lambda row: row["output"]),
    ],
)
def test_every_gold_meets_itself(public_data, name, rule, gold_of):
    golds = map(gold_of, rows(public_data / "benchmarks" / f"{name}.jsonl"))
    assert [gold for gold in golds if not rule_named(rule).grade(gold, rf"So $\boxed{{{gold}}}$.")] == []


def test_the_question_costs_no_right_answer_of_processbench(public_data):
    files = (public_data / "steps" / f"processbench_{name}.json" for name in ("gsm8k", "math"))
    questions = {row["id"]: row["problem"] for file in files for row in json.loads(file.read_bytes())}
    right = [row for row in rows(public_data / "grading" / "processbench_answers.jsonl") if row["correct"]]
    accepted = [row for row in right if MATH.grade(row["gold"], row["response"])]
    assert len(accepted) > 600
    assert [row["id"] for row in accepted if not MATH.grade(row["gold"], row["response"], questions[row["id"]])] == []


def test_no_formula_of_a_math500_question_passes_unless_it_is_a_plain_value(public_data):
    passing = set()
    for row in rows(public_data / "benchmarks" / "math500.jsonl"):
        for formula in re.findall(r"\$+([^$]+)\$|\\\[(.+?)\\\]", row["problem"], re.DOTALL):
            copy = "".join(formula).strip(" .,")
            if not needs_algebra(copy) and MATH.grade(row["answer"], rf"\boxed{{{copy}}}", row["problem"]):
                passing |= {copy} - {row["answer"]}
    assert passing == {"c", r"12^{\mathrm{th}}"}  # option C, and the 12th grade


def test_minerva_in_scientific_notation(public_data):
    golds = [last_boxed(row["solution"]) for row in rows(public_data / "benchmarks" / "minerva_math.jsonl")]
    numbers = [match for gold in golds if (match := re.fullmatch(r"(-?[\d.]+)e([-+]?\d+)", gold))]
    assert len(numbers) == 58
    for match in numbers:
        assert MATH.same(match[0], rf"{match[1]} \times 10^{{{match[2]}}}")
        assert not MATH.same(match[0], rf"{match[1]} \times 10^{{{int(match[2]) - 1}}}")


def test_cruxeval_verdicts_match_those_from_execution(public_data):
    scored = json.loads((public_data / "grading" / "cruxeval_codellama7b_output_scored.json").read_text())
    for row in rows(public_data / "benchmarks" / "cruxeval.jsonl"):
        verdicts = [
            rule_named("python-literal").grade(row["output"], text) for text in scored["raw_generations"][row["id"]]
        ]
        assert verdicts == scored["raw_scored_generations"][row["id"]]


def test_mmlu_pro_letters_match_the_published_ones(public_data):
    generations = rows(public_data / "grading" / "mmlu_pro_llama31_8b_outputs.jsonl")
    read = [
        (letter, row["pred"]) for row in generations if (letter := rule_named("choice").extract(row["generated_text"]))
    ]
    assert len(read) >= 530
    assert sum(letter != published for letter, published in read) <= 1
