"""Rows into problems."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from caspo.core.errors import CaspoError
from caspo.core.records import Problem
from caspo.data.fields import Broken, Values, cells_of, record_in, text_in
from caspo.data.golds import gold_of, why_no_answer
from caspo.data.options import Options, Reading, options_in, options_in_columns, readings_allowed
from caspo.data.questions import question_of
from caspo.data.row import Row, as_json
from caspo.data.solutions import check_solution
from caspo.data.spreadsheets import cut_numbers
from caspo.data.vetting import vetted
from caspo.recipe.data import Columns, DataSettings, without_code
from caspo.recipe.prompts import PROMPTS

log = logging.getLogger(__name__)

# Gives a row the columns that a problem is read from, or None to leave the row out.
Shape = Callable[[Values], Values | None]

_LISTED = 5  # broken rows named in an error


@dataclass(frozen=True)
class Scoring:
    """How a set's problems are graded."""

    rule: str | None = None  # by default `choice` for rows with options, else `math`
    checker: str | None = None  # the setting that names its checker

    @classmethod
    def of(cls, rule: str | None, setting: str, data: DataSettings) -> "Scoring":
        return cls(rule and without_code(rule), setting if setting in data.checkers else None)


@dataclass(frozen=True)
class _Read:
    """A row's problem, whose answers are not yet letters if it has options."""

    row: Row
    problem: Problem
    options: Options | None


def to_problems(
    rows: list[Row],
    columns: Columns,
    need_answer: bool = True,
    *,
    skip_broken: bool = False,
    shape: Shape | None = None,
    scoring: Scoring | None = None,
    data: DataSettings | None = None,
    check_solutions: bool = True,
) -> list[Problem]:
    """One problem for each row, in order. A row without an id has its number, whichever rows are left out."""
    scoring, data = scoring or Scoring(), data or DataSettings()
    faults: dict[int, tuple[str, str]] = {}
    read: dict[int, _Read] = {}
    cut = dict(cut_numbers(rows))
    for number, row in enumerate(rows, 1):
        with _noting(faults, number, row):
            if (values := shape(row.values) if shape else row.values) is None:
                continue
            if row.where in cut:
                raise Broken(cut[row.where])
            read[number] = _read(row, values, columns, scoring, need_answer and not scoring.checker, f"row-{number}")

    problems: list[Problem] = []
    places: dict[str, str] = {}
    readings = _readings(list(read.values()), data)
    for number, each in read.items():
        with _noting(faults, number, each.row):
            problem = vetted(_lettered(each, readings), each.row)
            if problem.rule != data.rule_name:  # the recipe's prompt was written for another task
                problem = replace(problem, prompt=PROMPTS[problem.rule])
            if check_solutions:
                check_solution(problem)
            if problem.id in places:
                raise Broken(
                    f"the id {problem.id!r:.60} is also that of {places[problem.id]}. "
                    "Make the ids unique, or set data.columns.id to '' to number the rows"
                )
            places[problem.id] = each.row.where
            problems.append(problem)

    in_order = [fault for _, fault in sorted(faults.items())]
    if in_order and not (skip_broken and problems):
        raise CaspoError(_complaint(in_order, some_good=bool(problems)))
    for where, cause in in_order:
        log.warning("Skipped %s: %s.", where, cause)
    return problems


@contextmanager
def _noting(faults: dict[int, tuple[str, str]], number: int, row: Row) -> Iterator[None]:
    try:
        yield
    except Broken as fault:
        faults[number] = row.where, str(fault)


def _complaint(faults: list[tuple[str, str]], some_good: bool) -> str:
    message = "{}: {}.".format(*faults[0])
    if some_good and len(faults) > 1:
        places = ", ".join(where.partition(", ")[2] or where for where, _ in faults[1:_LISTED])
        message += f" Also broken: {places}{', …' if len(faults) > _LISTED else ''} ({len(faults):,} rows in all)."
    return message + (" With data.skip_broken=true, broken rows are reported and left out." if some_good else "")


def _read(row: Row, values: Values, columns: Columns, scoring: Scoring, need_answer: bool, default_id: str) -> _Read:
    values = record_in(values, columns.question)
    chat, rule = question_of(values, columns), scoring.rule or "math"
    gold = gold_of(values, columns, rule, chat.reply, row.where)
    if need_answer and not gold.answers:
        raise Broken(why_no_answer(values, columns, gold.solution, rule))
    options = _options(values, columns, gold.answers)
    problem = Problem(
        id=text_in(values, columns, "id") or default_id,
        question=f"{chat.question}\n\n{options.lettered()}" if options else chat.question,
        answer=next(iter(gold.answers), ""),
        solution=gold.solution or None,
        rule=scoring.rule or ("choice" if options else "math"),
        other_answers=gold.answers[1:],
        earlier_turns=chat.earlier,
        checker=scoring.checker,
        row_json=as_json(row.values) if scoring.checker else "{}",
    )
    return _Read(row, problem, options)


def _options(values: Values, columns: Columns, answers: list[str]) -> Options | None:
    for column, cell in cells_of(values, columns, "choices"):
        return options_in(cell, column)
    return options_in_columns(values, answers) if columns.choices is None else None


def _readings(read: list[_Read], data: DataSettings) -> frozenset[Reading]:
    if data.first_option is not None:
        return frozenset([1 if data.first_option else 0])
    return readings_allowed((each.options, answer) for each in read if each.options for answer in each.problem.answers)


def _lettered(read: _Read, readings: frozenset[Reading]) -> Problem:
    if not read.options or not read.problem.answer:
        return read.problem
    first, *others = dict.fromkeys(read.options.letter(answer, readings) for answer in read.problem.answers)
    return replace(read.problem, answer=first, other_answers=others)
