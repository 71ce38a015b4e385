"""The final answer of a worked solution, and whether it bears out the row's own."""

import logging
import re

from caspo.core.records import Problem
from caspo.data.backslashes import with_backslashes
from caspo.data.fields import Broken
from caspo.grading import last_boxed, rule_named

log = logging.getLogger(__name__)

# Markdown headings start the same way, so before the last line only a number counts.
_FINAL_LINE = re.compile(r"(?<!\S)####(?!#)[ \t]*+([^#\n]++\Z|-?[\d,.]*\d$)", re.MULTILINE)
_THOUSANDS = re.compile(r"-?\d{1,3}(,\d{3})+(\.\d+)?")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_WORDS_AND_SPACING = re.compile(r"\\text\{[^{}]*\}|\\[!,;: ]|\s")


def final_answer(text: str) -> str | None:
    """What a worked solution ends in: GSM8K's `#### 1,200`, or MATH's box. None if the text has neither."""
    text = with_backslashes(text)
    boxed = last_boxed(text)
    if boxed is None and "####" in text and (line := _FINAL_LINE.search(text)):
        return line[1].replace(",", "") if _THOUSANDS.fullmatch(line[1]) else line[1]
    return boxed


def answer_from(text: str, where: str) -> str | None:
    """The final answer, to be used as the gold."""
    answer, before = final_answer(text), text.rpartition("\\boxed")[0]
    if answer and "\\boxed" in before and last_boxed(before) not in (None, answer):
        log.warning("%s: the solution's boxes differ. The last, %.60r, is taken as the answer.", where, answer)
    return answer


def check_solution(problem: Problem) -> None:
    """A solution that states no final answer is not judged. One that is a bare number states that."""
    answer, solution, rule = problem.answer, problem.solution or "", rule_named(problem.rule)
    final = solution if _NUMBER.fullmatch(solution) else final_answer(solution)
    if not answer or not final or answer == final or answer == _WORDS_AND_SPACING.sub("", final):
        return
    option = problem.rule == "choice" and re.search(rf"^{re.escape(answer)}\. (.*)", problem.question, re.MULTILINE)
    if option and rule_named("math").same(option[1], final):
        return
    # An answer in several parts may have a box for each, which only the whole solution shows.
    if not rule.same(answer, final) and not rule.grade(answer, solution):
        raise Broken(
            f"the answer is {answer!r:.60}, but the solution ends in {final!r:.60}. "
            "Mend the one that is wrong, or put quotes around a number with a comma in it"
        )
