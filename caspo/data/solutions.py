"""The final answer of a worked solution, and whether it bears out the row's own."""

import logging
import re

from caspo.core.records import Problem
from caspo.data.backslashes import with_backslashes
from caspo.data.fields import Broken
from caspo.grading import last_boxed, rule_named
from caspo.recipe.builtin import CHECKER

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


def _bears_out(problem: Problem, answer: str, final: str) -> bool:
    rule = rule_named(problem.rule)
    if answer in (final, _WORDS_AND_SPACING.sub("", final)):
        return True
    option = problem.rule == "choice" and re.search(rf"^{re.escape(answer)}\. (.*)", problem.question, re.MULTILINE)
    if option and rule_named("math").same(option[1], final):
        return True
    # An answer in several parts may have a box for each, which only the whole solution shows.
    return rule.same(answer, final) or rule.grade(answer, problem.solution or "")


def _stated(problem: Problem) -> str | None:
    """The answer that the solution marks as such. One that is a bare number states that."""
    solution, rule = problem.solution or "", rule_named(problem.rule)
    if rule.boxed:
        return solution if _NUMBER.fullmatch(solution) else final_answer(solution)
    if problem.rule == CHECKER:  # which may accept a text that is not the gold's
        return None
    final = rule.extract(solution)
    return None if problem.rule == "exact" and final == solution else final


def check_solution(problem: Problem) -> None:
    """A solution that states no final answer is not judged."""
    if not problem.answer or not (final := _stated(problem)):
        return
    if not any(_bears_out(problem, answer, final) for answer in problem.answers):
        raise Broken(
            f"the answer is {problem.answer!r:.60}, but the solution ends in {final!r:.60}. "
            "Mend the one that is wrong, or put quotes around a number with a comma in it"
        )
