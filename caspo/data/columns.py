"""Rows into problems."""

import logging
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from caspo.core.errors import CaspoError
from caspo.core.records import Problem
from caspo.data.fields import MISSING, Broken, column_list, lookup, record_in, text_of, usual
from caspo.data.names import ALL, plain
from caspo.data.prompts import PROMPTS
from caspo.data.row import Row
from caspo.data.solutions import answer_from, check_solution
from caspo.data.spreadsheets import cut_numbers
from caspo.data.vetting import vetted
from caspo.recipe.data import Columns

log = logging.getLogger(__name__)

Values = dict[str, Any]
# Gives a row the columns that a problem is read from, or None to leave the row out.
Shape = Callable[[Values], Values | None]

LETTERS = "ABCDEFGHIJ"
_LISTED = 5  # broken rows named in an error
_ONLY_FINAL = re.compile(r"(\$*\\boxed|####)[^\n]*\Z")
# A number, a question or a sum where a column's name should be.
_LIKE_A_PROBLEM = re.compile(r"\A[-$\d\s.,/%]+\Z|[?？=\\]|\d ?[+*×] ?\d|(\S+\s+){5}")


def to_problems(
    rows: list[Row],
    columns: Columns,
    need_answer: bool = True,
    *,
    skip_broken: bool = False,
    shape: Shape | None = None,
    rule: str | None = None,
    check_solutions: bool = True,
) -> list[Problem]:
    """One problem for each row, in order. A row without an id has its number, whichever rows are left out."""
    problems: list[Problem] = []
    faults: list[tuple[str, str]] = []
    places: dict[str, str] = {}
    cut = dict(cut_numbers(rows))
    for number, row in enumerate(rows, 1):
        try:
            values = shape(row.values) if shape else row.values
            if values is None:
                continue
            if row.where in cut:
                raise Broken(cut[row.where])
            problem = vetted(_problem(values, columns, need_answer, f"row-{number}", row.where), row)
            if rule:
                problem = replace(problem, rule=rule, prompt=PROMPTS.get(rule))
            if check_solutions:
                check_solution(problem)
            if problem.id in places:
                raise Broken(
                    f"the id {problem.id!r:.60} is also that of {places[problem.id]}. "
                    "Make the ids unique, or set data.columns.id to '' to number the rows"
                )
        except Broken as fault:
            faults.append((row.where, str(fault)))
            continue
        places[problem.id] = row.where
        problems.append(problem)
    if faults and not (skip_broken and problems):
        raise CaspoError(_complaint(faults, some_good=bool(problems)))
    for where, cause in faults:
        log.warning("Skipped %s: %s.", where, cause)
    return problems


def _complaint(faults: list[tuple[str, str]], some_good: bool) -> str:
    message = "{}: {}.".format(*faults[0])
    if some_good and len(faults) > 1:
        places = ", ".join(where.partition(", ")[2] or where for where, _ in faults[1:_LISTED])
        message += f" Also broken: {places}{', …' if len(faults) > _LISTED else ''} ({len(faults):,} rows in all)."
    return message + (" With data.skip_broken=true, broken rows are reported and left out." if some_good else "")


def _problem(values: Values, columns: Columns, need_answer: bool, default_id: str, where: str) -> Problem:
    values = record_in(values, columns.question)
    question = _question(values, columns)
    answer, solution = _answer(values, columns, where)
    if need_answer and not answer:
        raise Broken(_why_no_answer(values, columns, solution))
    problem_id = _text(values, columns, "id") or default_id
    if options := _options(values, columns):
        question += "\n\n" + "\n".join(f"{LETTERS[index]}. {option}" for index, option in enumerate(options))
        letter = _letter(answer, options) if answer else ""
        return Problem(problem_id, question, letter, solution or None, "choice", PROMPTS["choice"])
    return Problem(problem_id, question, answer, solution or None)


def _cells(values: Values, columns: Columns, field: str) -> list[tuple[str, Any]]:
    path = getattr(columns, field)
    if path is None:
        return usual(values, field)
    if not path:
        return []
    if (value := lookup(values, path)) is MISSING:
        raise _no_column(f"there is no column {path!r}", field, values)
    return [(path, value)]


def _no_column(cause: str, field: str, values: Values) -> Broken:
    if ALL.isdisjoint(map(plain, values)) and any(_LIKE_A_PROBLEM.search(name[:200]) for name in values):
        return Broken(
            "the header is missing, as the first row reads like a problem. Add a row above it that names the columns, "
            f"such as question and answer. If it is the header, set data.columns.{field}"
        )
    return Broken(f"{cause}. Set data.columns.{field} to one of: {column_list(values)}")


def _text(values: Values, columns: Columns, field: str) -> str:
    cells = _cells(values, columns, field)
    return _agreed({column: text_of(value, column) for column, value in cells}, field)


def _agreed(texts: dict[str, str], field: str) -> str:
    """Columns of equal rank may repeat each other or be empty, but not differ."""
    filled = {column: text for column, text in texts.items() if text}
    if len(set(filled.values())) > 1:
        raise Broken(f"{' and '.join(map(repr, filled))} differ. Set data.columns.{field} to the one with the {field}")
    return next(iter(filled.values()), "")


def _question(values: Values, columns: Columns) -> str:
    cells = _cells(values, columns, "question")
    # Beside `code`, `input` is a program's argument.
    if not cells or (columns.question is None and cells[0][0] == "input" and "code" in values):
        raise _no_column("no column is named like a question", "question", values)
    question = _agreed({column: text_of(_user_turn(value), column) for column, value in cells}, "question")
    if not question:
        raise Broken(f"the question ({cells[0][0]!r}) is empty. Fill it in or remove the row")
    if columns.question is not None and columns.context is None:
        return question
    context = _text(values, columns, "context")
    if question.startswith(context):
        return question
    return context + ("\n\n" if "\n" in context else " ") + question


def _user_turn(value: Any) -> Any:
    """The text of a chat with one user turn, as sets for reinforcement learning keep their prompts."""
    if isinstance(value, list):
        turns = [turn for turn in value if isinstance(turn, dict) and turn.get("role") == "user"]
        if len(turns) == 1:
            return turns[0].get("content")
    return value


def _answer(values: Values, columns: Columns, where: str) -> tuple[str, str]:
    """The answer and the worked solution. A file may keep either inside the other."""
    worked = [(column, _first(value)) for column, value in _cells(values, columns, "solution")]
    solution = next(filter(None, (text_of(value, column) for column, value in worked)), "")
    cells = _answer_cells(values, columns)
    if not cells:
        return answer_from(solution, where) or "", solution
    texts = {column: text_of(value, column) for column, value in cells}
    finals = {column: answer_from(text, where) for column, text in texts.items()}
    if any(final is None and "\\boxed" in texts[column] for column, final in finals.items()):
        raise Broken("the answer's \\boxed{} is empty or not closed. Mend or remove the row")
    answer = _agreed({column: texts[column] if final is None else final for column, final in finals.items()}, "answer")
    worked_out = (texts[column] for column, final in finals.items() if final is not None)
    return answer, solution or next((text for text in worked_out if not _ONLY_FINAL.match(text)), "")


def _answer_cells(values: Values, columns: Columns) -> list[tuple[str, Any]]:
    cells = _cells(values, columns, "answer")
    if not cells and columns.answer is None and (value := lookup(values, "reward_model.ground_truth")) is not MISSING:
        return [("reward_model.ground_truth", value)]
    return cells


def _first(value: Any) -> Any:
    """Of several worked solutions, one is enough."""
    return value[0] if isinstance(value, list) and value else value


def _why_no_answer(values: Values, columns: Columns, solution: str) -> str:
    if cells := _answer_cells(values, columns):
        return f"the answer ({cells[0][0]!r}) is empty. Fill it in or remove the row"
    cause = "the solution has no answer in \\boxed{} or after ####" if solution else "no column is named like an answer"
    return f"{cause}. Add the answer, or set data.columns.answer to one of: {column_list(values)}"


def _options(values: Values, columns: Columns) -> list[str]:
    column, options = next(iter(_cells(values, columns, "choices")), ("", None))
    if options is None or options in ("", []):
        return []
    if not isinstance(options, list) or len(options) > len(LETTERS):
        raise Broken(
            f"{column!r} is not a list of up to {len(LETTERS)} options. "
            "Set data.columns.choices to such a list, or to '' if the question needs none"
        )
    return [text_of(option, column) for option in options]


def _letter(answer: str, options: list[str]) -> str:
    letters = list(LETTERS[: len(options)])
    if answer.upper() in letters:
        return answer.upper()
    # A small number could be an option's text or its position, counted from 0 or from 1.
    if options.count(answer) == 1 and answer not in map(str, range(len(options) + 1)):
        return letters[options.index(answer)]
    raise Broken(f"the answer {answer!r:.60} does not single out an option. Give a letter from A to {letters[-1]}")
