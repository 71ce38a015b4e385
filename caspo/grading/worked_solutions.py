"""A problem's worked solution, in the form in which a model should write it."""

import re

from caspo.core.records import Problem
from caspo.grading import last_boxed, rule_named
from caspo.recipe.builtin import CHECKER

CALCULATOR_NOTE = re.compile(r"<<([^<>=]*=[^<>=]*)>>")  # GSM8K's


def _closing(problem: Problem) -> str:
    return rule_named(problem.rule).closing.replace("{answer}", problem.answer)


def _as_written(problem: Problem, separator: str) -> str:
    """Only a checker knows what form its answers take."""
    text, rule = (problem.solution or "").strip(), rule_named(problem.rule)
    if problem.rule == CHECKER or any(rule.grade(gold, text) for gold in problem.answers):
        return text
    return (text + separator + _closing(problem)).lstrip()


def annotated_lines(problem: Problem) -> list[str]:
    """The solution's lines, of which the last gives the answer in a box."""
    text = re.sub(r"^#### .*\Z", "", (problem.solution or "").strip(), flags=re.MULTILINE)
    lines = [line for line in text.splitlines() if line.strip()]
    return lines if last_boxed(text) is not None else [*lines, _closing(problem)]


def worked_solution(problem: Problem, separator: str) -> str:
    """A solution that has its own box keeps its own layout; plain lines become steps."""
    if not rule_named(problem.rule).boxed:
        return _as_written(problem, separator)
    if problem.solution and last_boxed(problem.solution) is not None and "$" in problem.solution:
        return problem.solution.strip()
    return CALCULATOR_NOTE.sub("", separator.join(annotated_lines(problem)))
