"""The benchmarks: where each is published, how its rows are laid out and how it is scored."""

import ast
import json
import re
from dataclasses import dataclass, field, replace

from caspo.data.columns import Scoring, Shape
from caspo.data.fields import MISSING, Broken, Values, column_list, lookup, text_of
from caspo.data.row import as_text
from caspo.recipe.data import Columns, DataSettings


@dataclass(frozen=True)
class Benchmark:
    source: str
    stems: tuple[str, ...] = ()  # other names that its file goes by
    rule: str | None = None
    shape: Shape | None = None
    prompt: str | None = None
    columns: Columns = field(default_factory=Columns)
    where: dict[str, list[str]] = field(default_factory=dict)
    subset: dict[str, list[str]] = field(default_factory=dict)  # like `where`, for copies that have the column
    skip_broken: bool = False
    without: str | None = None  # a benchmark whose problems it must never hold
    own: bool = False  # a user's, and not one whose golds are used as published
    checker: str | None = None  # the setting that names its checker

    def graded_by(self, rule: str | None, setting: str, data: DataSettings) -> "Benchmark":
        """With the rule or checker that the setting names, if it names any."""
        scoring = Scoring.of(rule, setting, data)
        return replace(self, rule=scoring.rule, checker=scoring.checker) if rule else self


def _has(values: Values, column: str) -> bool:
    return lookup(values, column) is not MISSING


def _cell(values: Values, *columns: str) -> str:
    """The text under the first of these names that the row has: copies of a benchmark differ in their names."""
    for column in columns:
        if _has(values, column):
            return text_of(lookup(values, column), column)
    raise Broken(f"this benchmark needs the column {columns[0]!r}. The row has: {column_list(values)}")


def _row(values: Values, question: str, answer: str) -> Values:
    ids = {column: lookup(values, column) for column in ("id", "qid") if _has(values, column)}
    return ids | {"question": question, "answer": answer}


def _label(text: str, labels: dict[str, str]) -> str:
    if text.lower() not in labels:
        raise Broken(f"the answer is {text!r:.60}. Give one of: {', '.join(labels)}")
    return labels[text.lower()]


def _olympiadbench(values: Values) -> Values:
    """Golds are written as `$69$,$84$`, with the marks of inline mathematics around each part."""
    parts = lookup(values, "final_answer")
    if isinstance(parts, list):
        gold = ", ".join(text_of(part, "final_answer") for part in parts)
    else:
        gold = _cell(values, "final_answer", "answer")
    gold = re.sub(r"(?<!\\)\$", "", re.sub(r"\$\s*,\s*\$", ", ", gold)).strip().removesuffix(".")
    worked = {"solution": values["solution"]} if "solution" in values else {}
    return _row(values, _cell(values, "question", "problem"), gold) | worked


def _boardgameqa(values: Values) -> Values:
    # One copy has an instruction of its own above each problem.
    question = re.sub(r"\ASolve the following problem\.[^\n]*\n+", "", _cell(values, "example", "problem", "question"))
    labels = {"proved": "True", "disproved": "False", "unknown": "Uncertain"}
    labels |= {label.lower(): label for label in labels.values()}
    return _row(values, question, _label(_cell(values, "label", "gt_answer", "answer"), labels))


def _strategyqa(values: Values) -> Values:
    labels = {"true": "Yes", "false": "No", "yes": "Yes", "no": "No"}
    return _row(values, _cell(values, "question"), _label(_cell(values, "answer"), labels))


def _cruxeval(values: Values) -> Values:
    if _has(values, "question"):
        return values
    question = f"```python\n{_cell(values, 'code')}\n```\n\nWhat does this call return?\n\nf({_cell(values, 'input')})"
    return _row(values, question, _cell(values, "output"))


def _tablebench(values: Values) -> Values:
    question = _cell(values, "question", "problem")
    if _has(values, "table"):
        question = f"{_markdown(lookup(values, 'table'))}\n\nQuestion: {question}"
    else:  # the copy with Markdown tables has instructions of its own around each
        question = re.sub(r"\AYou are given a table[^\n]*\n+", "", question)
        question = re.sub(r"\n+Based on the table, answer the following[^\n]*\n+", "\n\nQuestion: ", question, count=1)
    return _row(values, question, _cell(values, "answer", "gt_answer"))


def _markdown(table: object) -> str:
    try:
        parsed = _parsed(table) if isinstance(table, str) else table
        header, data = parsed["columns"], parsed["data"]  # type: ignore[index]
        rows = [
            [" ".join((as_text(cell) or "").split()).replace("|", "\\|") for cell in row] for row in [header, *data]
        ]
    except (ValueError, SyntaxError, TypeError, KeyError, RecursionError, MemoryError):
        raise Broken("'table' is not an object with the lists 'columns' and 'data'. Mend or remove the row") from None
    rows.insert(1, ["---"] * len(header))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _parsed(table: str) -> object:
    """Some releases keep the table as a string, of JSON or of a Python literal."""
    return json.loads(table) if table.lstrip("{ \n").startswith('"') else ast.literal_eval(table)


_MATH_SUBJECTS = "algebra+counting_and_probability+geometry+intermediate_algebra+number_theory+prealgebra+precalculus"

BENCHMARKS = {
    "math500": Benchmark("HuggingFaceH4/MATH-500::test"),
    "minerva": Benchmark("math-ai/minervamath::test", ("minerva_math",)),
    "olympiadbench": Benchmark("Hothan/OlympiadBench:OE_TO_maths_en_COMP:train", shape=_olympiadbench),
    "aime24": Benchmark("HuggingFaceH4/aime_2024::train"),
    "aime25": Benchmark("math-ai/aime25::test"),
    "amc23": Benchmark("math-ai/amc23::test"),
    "gsm8k": Benchmark("openai/gsm8k:main:test", ("gsm8k_test",)),
    "boardgameqa": Benchmark("tasksource/Boardgame-QA::test", ("boardgameqa_500",), "boardgame", _boardgameqa),
    "cruxeval": Benchmark("cruxeval-org/cruxeval::test", (), "python-literal", _cruxeval),
    "strategyqa": Benchmark("ChilleD/StrategyQA::train+test", ("strategyqa_dev",), "yes-no", _strategyqa),
    "tablebench": Benchmark(
        "Multilingual-Multimodal-NLP/TableBench:TableBench.jsonl",
        ("tablebench_491", "tablebench_official_example"),
        "table",
        _tablebench,
        subset={"qtype": ["FactChecking", "NumericalReasoning"], "instruction_type": ["DP"]},
    ),
    "mmlu-pro-stem": Benchmark(
        "TIGER-Lab/MMLU-Pro::test",
        ("mmlu_pro_stem", "mmlu_pro_stem_sample"),
        "choice",
        subset={"category": ["physics", "chemistry", "computer science", "engineering", "biology", "economics"]},
    ),
}

TRAINING_SETS = {
    # Both of MATH's splits, as in the paper's source. A few of its solutions have an empty box.
    "math-levels-3-5": Benchmark(
        f"EleutherAI/hendrycks_math:{_MATH_SUBJECTS}:train+test",
        where={"level": ["Level 3", "Level 4", "Level 5"]},
        skip_broken=True,
        without="math500",  # which was drawn from MATH's test split
    ),
}

SUITES = {
    "math": ["math500", "minerva", "olympiadbench", "aime24", "amc23"],
    "transfer": ["boardgameqa", "cruxeval", "strategyqa", "tablebench", "mmlu-pro-stem"],
}


def catalogue(data: DataSettings) -> dict[str, Benchmark]:
    """The sets that have names. One of the recipe's own replaces a built-in one of the same name."""
    own = {
        name: Benchmark(**dict(settings), own=True)
        .graded_by(data.rule, "data.rule", data)
        .graded_by(settings.rule, f"data.benchmarks.{name}.rule", data)
        for name, settings in data.benchmarks.items()
    }
    return BENCHMARKS | TRAINING_SETS | own
