"""Rows into solutions to review, each with its problem and perhaps its step labels."""

import logging
import re
from dataclasses import dataclass, replace
from typing import Any

from caspo.core.errors import CaspoError
from caspo.core.records import Problem
from caspo.data.backslashes import with_backslashes
from caspo.data.columns import Scoring, to_problems
from caspo.data.fields import MISSING, Broken, Values, column_list, lookup, text_of, usual
from caspo.data.names import plain
from caspo.data.rows import Row, as_text, read_rows
from caspo.data.sameness import question_key
from caspo.data.sources import load_problems
from caspo.grading import rule_named
from caspo.grading.worked_solutions import worked_solution
from caspo.recipe.builtin import CHECKER
from caspo.recipe.data import Columns, DataSettings

log = logging.getLogger(__name__)

# The first of these that a row fills is under review. A worked solution in any other column is the reference.
REVIEWED = ("steps", "completions", "response", "solution")
CLEAN = -1  # ProcessBench's label for a solution with no wrong step


@dataclass(frozen=True)
class Entry:
    where: str
    problem: Problem  # its answer is empty if there is no gold, and its solution is the reference
    work: list[str] | str  # the user's steps, or text for us to cut
    first_wrong: int | None = None  # by the file's own labels

    @property
    def can_be_graded(self) -> bool:
        return bool(self.problem.checker if self.problem.rule == CHECKER else self.problem.answer)


def _reviewed_column(values: Values, column: str | None, columns: Columns) -> str | None:
    names = [column] if column else [*REVIEWED, *filter(None, [columns.solution])]
    present = [name for name in names if lookup(values, name) is not MISSING]
    filled = next((name for name in present if lookup(values, name) not in (None, "", [])), None)
    # An empty response must not put the reference solution under review in its place.
    if present and (filled is None or (filled == "solution" and "response" in present)):
        raise Broken(f"{present[0]!r} is empty. Fill it in or remove the row")
    if column and not present:
        raise Broken(f"there is no column {column!r}. Give --column one of: {column_list(values)}")
    return filled


def _text(value: Any, name: str, where: str, latex: bool) -> str:
    text = as_text(value.get("text") if isinstance(value, dict) else value)
    if not text or not text.strip():
        raise Broken(f"{name} is empty or is not text. Give a text, or a list of texts with one for each step")
    if re.search(r"[\ud800-\udfff]", text):
        raise Broken(f"{name} has half of a Unicode character (a lone surrogate). Remove it")
    if (mended := with_backslashes(text) if latex else text) != text:
        log.warning("%s: restored LaTeX in %s. In JSON, write each backslash twice.", where, name)
    return mended


def _work(row: Row, column: str, latex: bool) -> list[str] | str:
    value = lookup(row.values, column)
    if isinstance(value, list):
        return [_text(step, f"step {index} of {column!r}", row.where, latex) for index, step in enumerate(value)]
    if column == "steps":
        raise Broken("'steps' is not a list. Give a list of texts, or name the column 'solution' to have it cut")
    return _text(value, repr(column), row.where, latex)


def _first_wrong(values: Values, work: list[str] | str) -> int | None:
    """From TRL's `labels`, true or false for each step, or ProcessBench's `label`, an index."""
    if isinstance(work, str):
        return None
    if isinstance(labels := lookup(values, "labels"), list) and all(isinstance(label, bool) for label in labels):
        if len(labels) != len(work):
            raise Broken(f"there are {len(labels)} labels for {len(work)} steps. Give one for each step")
        return labels.index(False) if False in labels else CLEAN
    label = lookup(values, "label")
    if label is MISSING or not (whole := re.fullmatch(r"(-?\d{1,9})(\.0)?", as_text(label) or "")):
        return None
    if not CLEAN <= int(whole[1]) < len(work):
        raise Broken(f"the label is {whole[1]}. Give the first wrong step, from 0 to {len(work) - 1}, or -1 for none")
    return int(whole[1])


def _without(values: Values, path: str) -> Values:
    """The row less the solution under review, so that neither a gold nor a reference is read from it."""
    head, _, rest = path.partition(".")
    return {
        key: _without(value, rest) if isinstance(value, dict) and plain(key) == plain(head) else value
        for key, value in values.items()
        if plain(key) != plain(path)
    }


def _is_copy(value: Any, work: list[str] | str) -> bool:
    return isinstance(value, str) and "".join(value.split()) == "".join("".join(work).split())


def _own_id(values: Values, columns: Columns) -> str:
    cells = usual(values, "id") if columns.id is None else [(columns.id, lookup(values, columns.id))]
    if columns.id and cells[0][1] is MISSING:
        raise Broken(f"there is no column {columns.id!r}. Set data.columns.id to one of: {column_list(values)}")
    return next((text_of(value, name) for name, value in cells), "")


def _entry(row: Row, number: int, data: DataSettings, column: str | None) -> Entry:
    values, columns = row.values, data.columns
    name = _reviewed_column(values, column, columns)
    work = _work(row, name, rule_named(data.rule_name).boxed) if name else None
    if name and work:
        values = _without(values, name)
        values = values | {key: None for key, value in usual(values, "solution") if _is_copy(value, work)}
        columns = columns.model_copy(update={"solution": None}) if name == columns.solution else columns
    (problem,) = to_problems(
        [replace(row, values=values)],
        columns.model_copy(update={"id": ""}),
        need_answer=False,
        scoring=Scoring.of(data.rule, "data.rule", data),
        data=data,
    )
    problem = replace(problem, id=_own_id(row.values, columns) or f"row-{number}")
    if work:
        return Entry(row.where, problem, work, _first_wrong(row.values, work))
    if not problem.solution:
        raise Broken(f"there is no `steps` or `solution`. Give --column one of: {column_list(values)}")
    # GSM8K keeps its one solution inside `answer`.
    return Entry(row.where, replace(problem, solution=None), worked_solution(problem, "\n\n"))


def _joined(entry: Entry, known: dict[str, list[Problem]], source: str) -> Entry:
    own, matches = entry.problem, known.get(question_key(entry.problem), [])
    matches = [match for match in matches if own.answer in ("", *match.answers) and own.system in ("", match.system)]
    if len({match.answer for match in matches}) > 1:
        raise Broken(f"{source} has this question with different answers. Remove the wrong one")
    if not matches:
        return entry
    return replace(
        entry,
        problem=replace(matches[0], id=own.id, question=own.question, solution=own.solution or matches[0].solution),
    )


def read_entries(
    file: str,
    data: DataSettings,
    column: str | None = None,
    source: str | None = None,
    limit: int | None = None,
    need_answer: bool = False,
) -> list[Entry]:
    """One entry for each row, in order. Ids may repeat, as one problem may have several solutions."""
    rows, known, entries = read_rows(file)[:limit], dict[str, list[Problem]](), []
    for problem in load_problems(source, data.model_copy(update={"columns": Columns(), "where": {}})) if source else []:
        known.setdefault(question_key(problem), []).append(problem)
    for number, row in enumerate(rows, 1):
        try:
            entry = _joined(_entry(row, number, data, column), known, source or "")
            if need_answer and entry.problem.rule == CHECKER and not entry.can_be_graded:
                raise Broken("--critic and --samples need the model's checker. Name it in data.rule, as FILE.py:NAME")
            if need_answer and not entry.can_be_graded:
                raise Broken(
                    "--critic and --samples need a gold answer"
                    + (f", and {source} does not have this question" if source else "")
                    + ". Add an `answer` column, or give --problems a file that has the question"
                )
        except (Broken, CaspoError) as fault:
            message = f"{row.where}: {fault}." if isinstance(fault, Broken) else str(fault)
            if not data.skip_broken:
                raise CaspoError(message) from None
            log.warning("Skipped %s", message)
        else:
            entries.append(entry)
    if not entries:
        raise CaspoError(f"{file} has no row that can be annotated. Mend the rows named above.")
    return entries
