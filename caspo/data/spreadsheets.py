"""Answers that a spreadsheet has rewritten, or that a comma has cut in two."""

import re
from collections.abc import Iterator
from itertools import pairwise

from caspo.core.records import Problem
from caspo.data import names
from caspo.data.fields import Broken
from caspo.data.row import Row

# In any language: #NAME?, #DIV/0!, #ÜBERLAUF!, and the #### of a column that is too narrow.
_ERROR = re.compile(r"#{3,}|#[¡¿]?[^\W\d][\w/.]*[!?]|#N[/.]?[ABDV]|#GETTING_DATA|Err: ?5\d\d")
_MONTH = r"(?:jan|ene|f[eé][bv]|m[aä]r|mrz|a[pbv]r|ma[yi]|jun|jul|jui|aug|ago|aoû|se[pt]|o[ck]t|nov|d[eéi][czs])\w{0,6}"
# Nobody writes an answer like these, so they count in any format.
_REWRITTEN_DATE = re.compile(rf"(?i)\d\d?-{_MONTH}(-\d+)?|{_MONTH}-\d+|\d{{4}}-\d\d-\d\d[ T]00:00:00[.0]*")
# These are what 1/2, 3-4 and 3:4 become, but outside a table they were meant.
_DATE_OR_TIME = re.compile(
    r"(?i)(\d\d?([/.-])\d\d?\2(\d\d|\d{4})|\d{4}([/.-])\d\d?\4\d\d?)( [\d:]+( [AP]M)?)?"
    rf"|\d\d?[./] ?{_MONTH}\.?|(\d+[年년] ?)?\d\d?[月월] ?\d\d?[日일]|\d+年\d\d?月|\d+:\d\d:00( [AP]M)?"
)
_ASKS_FOR_ONE = re.compile(
    r"(?i:\b(dates?|datum|fecha|what time|(what|which) day|mm/dd|dd/mm|h:mm)\b)|\bWhen (is|was|will|d[io]\w+)\b"
    r"|日期|几月|哪一?天|何月"
)
# A whole number of twelve digits or more is saved with six of them at most.
_ROUNDED = re.compile(r"-?\d[.,](\d{5}E\+\d\d+|\d+E\+1[1-9])")
_DECIMAL_COMMA = re.compile(r"-?\d[\d.]*,\d+ ?%?")
_BEFORE_A_COMMA = re.compile(r"-?[$€£]?\d{1,3}")
_AFTER_A_COMMA = re.compile(r"\d{3}(\.\d+)?")
_RETYPE = "Format the column as text and retype it"


def check_answer(problem: Problem, delimiter: str) -> None:
    """`delimiter` is that of the table that the problem is from, and empty for other formats."""
    answer = problem.answer
    if _ERROR.fullmatch(answer):
        raise Broken(f"the answer is the spreadsheet error {answer}. {_RETYPE}")
    if answer in problem.question:  # as when it is looked up in a table
        return
    is_date = _REWRITTEN_DATE.fullmatch(answer) or (delimiter and _DATE_OR_TIME.fullmatch(answer))
    if is_date and not _ASKS_FOR_ONE.search(problem.question):
        raise Broken(
            f"the answer {answer!r} is what a spreadsheet makes of a fraction, a range or a ratio. "
            f"{_RETYPE}; if it is meant, write \\text{{{answer}}}"
        )
    if delimiter and _ROUNDED.fullmatch(answer):
        raise Broken(
            f"the answer {answer!r} is a long number as a spreadsheet rounds it. "
            f"{_RETYPE}; if it is exact, write it with a small e"
        )
    if delimiter == ";" and _DECIMAL_COMMA.fullmatch(answer):  # as saved where the comma is the decimal mark
        raise Broken(
            f"the comma in the answer {answer!r} may be a decimal mark. "
            "Write a decimal with a point, thousands with no mark, and a list with a space after each comma"
        )


def cut_numbers(rows: list[Row]) -> Iterator[tuple[str, str]]:
    """The place and the cause for each answer like 1,234 that has run into the next column for lack of quotes."""
    columns = list(rows[0].values) if rows and rows[0].delimiter == "," else []
    answers = [column for column in columns if names.plain(column) in names.ANSWERS] or columns
    for answer, beside in pairwise(columns):
        if answer not in answers or names.plain(beside) in names.MAIN | names.ANSWERS:
            continue
        others = [row.values[beside] for row in rows if not _AFTER_A_COMMA.fullmatch(row.values[beside])]
        if not others or any(cell.replace(".", "").isdigit() for cell in others):
            continue  # a column of numbers in its own right
        for row in rows:
            if _BEFORE_A_COMMA.fullmatch(row.values[answer]) and _AFTER_A_COMMA.fullmatch(row.values[beside]):
                number = f"{row.values[answer]},{row.values[beside]}"
                yield row.where, f"{number} is cut in two between {answer!r} and {beside!r}. Remove the number's comma"
