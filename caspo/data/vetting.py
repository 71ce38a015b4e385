"""Damage that spreadsheets and careless JSON do to problems."""

import json
import logging
import re
from dataclasses import replace

from caspo.data.fields import LOST_BACKSLASH, Broken
from caspo.records import Problem

log = logging.getLogger(__name__)

_SPREADSHEET_ERROR = re.compile(r"#(NAME\?|VALUE!|REF!|DIV/0!|NUM!|N/A|ERROR!)|Err:5\d\d")
_SPREADSHEET_DATE = re.compile(r"\d\d?-(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)|\d{4}-\d\d-\d\d 00:00:00")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_LONG_ANSWER = 300  # characters


def with_backslashes(text: str) -> str:
    return LOST_BACKSLASH.sub(lambda control: json.dumps(control[0]).strip('"'), text)


def vetted(problem: Problem, where: str) -> Problem:
    """Mends what has one meaning, refuses what has none, and warns of what may be right."""
    for field in ("id", "question", "answer", "solution"):
        text = getattr(problem, field) or ""
        if not text.isascii() and _SURROGATE.search(text):
            raise Broken(f"the {field} has half of a Unicode character (a lone surrogate). Remove it")
        if (mended := with_backslashes(text)) != text:
            log.warning("%s: restored LaTeX in the %s. In JSON, write each backslash twice.", where, field)
            problem = replace(problem, **{field: mended})
    if _SPREADSHEET_ERROR.fullmatch(problem.answer):
        raise Broken(f"the answer is the spreadsheet error {problem.answer}. Format the column as text and retype it")
    if problem.question.lower().rstrip(":") in ("total", "totals", "grand total"):
        raise Broken("this is a row of totals, not a problem. Remove it")
    if _SPREADSHEET_DATE.fullmatch(problem.answer):
        log.warning("%s: the answer %r may be a fraction that a spreadsheet made a date.", where, problem.answer)
    elif len(problem.answer) > _LONG_ANSWER:
        log.warning("%s: the answer is as long as a worked solution. If it is one, end it with \\boxed{}.", where)
    return problem
