"""What must hold of a problem before a model is trained or scored on it."""

import logging
import re
from dataclasses import replace

from caspo.core.records import Problem
from caspo.data.backslashes import lacks_a_backslash, with_backslashes
from caspo.data.fields import Broken
from caspo.data.row import Row
from caspo.data.spreadsheets import check_answer
from caspo.grading import rule_named

log = logging.getLogger(__name__)

_SURROGATE = re.compile(r"[\ud800-\udfff]")
_LONG_ANSWER = 300  # characters


def vetted(problem: Problem, row: Row) -> Problem:
    """Mends what has one meaning, and refuses what has none or several. Code and exact text stay as they are."""
    texts = {field: getattr(problem, field) or "" for field in ("id", "question", "solution")}
    texts |= {"answer": " ".join(problem.answers), "chat": " ".join(turn.content for turn in problem.earlier_turns)}
    for field, text in texts.items():
        if not text.isascii() and _SURROGATE.search(text):
            raise Broken(f"the {field} has half of a Unicode character (a lone surrogate). Remove it")
    if not rule_named(problem.rule).boxed:
        return problem
    problem = _with_latex_restored(problem, row)
    if problem.question.lower().rstrip(":") in ("total", "totals", "grand total"):
        raise Broken("this is a row of totals, not a problem. Remove it")
    for answer in problem.answers:
        check_answer(replace(problem, answer=answer), row.delimiter)
        if len(answer) > _LONG_ANSWER:
            log.warning(
                "%s: the answer is as long as a worked solution. If it is one, end it with \\boxed{}.", row.where
            )
        elif lacks_a_backslash(answer):
            raise Broken(f"the answer {answer!r:.60} has lost a backslash. Put it back; in JSON, write it twice")
    return problem


def _with_latex_restored(problem: Problem, row: Row) -> Problem:
    def restored(text: str, field: str) -> str:
        if (mended := with_backslashes(text)) != text:
            log.warning("%s: restored LaTeX in the %s. In JSON, write each backslash twice.", row.where, field)
        return mended

    return replace(
        problem,
        id=restored(problem.id, "id"),
        question=restored(problem.question, "question"),
        answer=restored(problem.answer, "answer"),
        other_answers=[restored(answer, "answer") for answer in problem.other_answers],
        solution=problem.solution and restored(problem.solution, "solution"),
    )
