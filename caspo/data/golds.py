"""A row's accepted answers and its worked solution. A file may keep either inside the other."""

import re
from dataclasses import dataclass
from typing import Any

from caspo.data.fields import MISSING, Broken, Values, agreed, cells_of, column_list, lookup, text_of
from caspo.data.names import plain
from caspo.data.row import as_json
from caspo.data.solutions import answer_from
from caspo.grading import rule_named
from caspo.grading.verbatim import is_json
from caspo.recipe.builtin import CHECKER
from caspo.recipe.data import Columns

_ONLY_FINAL = re.compile(r"(\$*\\boxed|####)[^\n]*\Z")
_IN_PARTS = "lsolutions"  # this list holds the parts of one answer


@dataclass(frozen=True)
class Gold:
    answers: list[str]
    solution: str


def _answer_cells(values: Values, columns: Columns) -> list[tuple[str, Any]]:
    cells = cells_of(values, columns, "answer")
    if not cells and columns.answer is None and (value := lookup(values, "reward_model.ground_truth")) is not MISSING:
        return [("reward_model.ground_truth", value)]
    return cells


def _lists_answers(value: Any, column: str, rule: str) -> bool:
    """For JSON and for a checker, a list may well be the one answer."""
    if not isinstance(value, list) or plain(column) == _IN_PARTS:
        return False
    if rule == "json":
        return plain(column) == "answers"
    return rule != CHECKER or (bool(value) and all(isinstance(item, str) for item in value))


def _as_written(value: Any, column: str, rule: str) -> str:
    if rule in ("json", CHECKER) and isinstance(value, list | dict):
        return as_json(value)
    text = text_of(value, column)
    if rule == "json" and text and not is_json(text):
        raise Broken(f"the answer {text!r:.60} is not JSON. Mend it, or set data.rule to exact")
    return text


def _listed(value: Any, column: str, rule: str) -> list[str]:
    items = value if _lists_answers(value, column, rule) else [value]
    return [text for item in items if (text := _as_written(item, column, rule))]


def _solution(values: Values, columns: Columns, rule: str) -> str:
    """Of several worked solutions, one is enough."""
    for column, value in cells_of(values, columns, "solution"):
        first = value[0] if value and _lists_answers(value, column, rule) else value
        if (
            text := as_json(first)
            if rule in ("json", CHECKER) and isinstance(first, list | dict)
            else text_of(first, column)
        ):
            return text
    return ""


def _final(text: str, where: str) -> tuple[str, str]:
    """The answer in a cell, and the cell itself if it is a worked solution, as GSM8K's are."""
    if (final := answer_from(text, where)) is not None:
        return final, "" if _ONLY_FINAL.match(text) else text
    if "\\boxed" in text:
        raise Broken("the answer's \\boxed{} is empty or not closed. Mend or remove the row")
    return text, ""


def gold_of(values: Values, columns: Columns, rule: str, reply: str, where: str) -> Gold:
    """`reply` is the last turn of the row's chat, if that is the assistant's."""
    grader = rule_named(rule)
    solution = _solution(values, columns, rule) or (reply if columns.solution is None else "")
    if not (cells := _answer_cells(values, columns)):
        answer = answer_from(solution or reply, where) if grader.boxed else grader.extract(solution or reply)
        return Gold([answer] if answer else [], solution)
    answers = {column: _listed(value, column, rule) for column, value in cells}
    if grader.boxed:
        finals = {column: [_final(text, where) for text in texts] for column, texts in answers.items()}
        answers = {column: [answer for answer, _ in pairs] for column, pairs in finals.items()}
        solution = solution or next((worked for pairs in finals.values() for _, worked in pairs if worked), "")
    accepted = agreed({column: tuple(dict.fromkeys(texts)) for column, texts in answers.items()}, "answer")
    return Gold(list(accepted or ()), solution)


def why_no_answer(values: Values, columns: Columns, solution: str, rule: str) -> str:
    if cells := _answer_cells(values, columns):
        return f"the answer ({cells[0][0]!r}) is empty. Fill it in or remove the row"
    cause = "no column is named like an answer"
    if solution:
        cause = "the solution has no answer" + (" in \\boxed{} or after ####" if rule_named(rule).boxed else "")
    return f"{cause}. Add the answer, or set data.columns.answer to one of: {column_list(values)}"
