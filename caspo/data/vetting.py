"""What must hold of a problem before a model is trained or scored on it."""

import logging
import re
from dataclasses import replace

from caspo.core.records import Problem
from caspo.data.backslashes import lacks_a_backslash, with_backslashes
from caspo.data.fields import Broken
from caspo.data.row import Row
from caspo.data.spreadsheets import check_answer

log = logging.getLogger(__name__)

_SURROGATE = re.compile(r"[\ud800-\udfff]")
_LONG_ANSWER = 300  # characters


def vetted(problem: Problem, row: Row) -> Problem:
    """Mends what has one meaning, and refuses what has none or several."""
    for field in ("id", "question", "answer", "solution"):
        text = getattr(problem, field) or ""
        if not text.isascii() and _SURROGATE.search(text):
            raise Broken(f"the {field} has half of a Unicode character (a lone surrogate). Remove it")
        if (mended := with_backslashes(text)) != text:
            log.warning("%s: restored LaTeX in the %s. In JSON, write each backslash twice.", row.where, field)
            problem = replace(problem, **{field: mended})
    if problem.question.lower().rstrip(":") in ("total", "totals", "grand total"):
        raise Broken("this is a row of totals, not a problem. Remove it")
    check_answer(problem, row.delimiter)
    if len(problem.answer) > _LONG_ANSWER:
        log.warning("%s: the answer is as long as a worked solution. If it is one, end it with \\boxed{}.", row.where)
    elif lacks_a_backslash(problem.answer):
        raise Broken(f"the answer {problem.answer!r:.60} has lost a backslash. Put it back; in JSON, write it twice")
    return problem
