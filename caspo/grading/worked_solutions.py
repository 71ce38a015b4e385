"""A problem's worked solution, in the form in which a model should write it."""

import re

from caspo.core.records import Problem
from caspo.grading import last_boxed

CALCULATOR_NOTE = re.compile(r"<<([^<>=]*=[^<>=]*)>>")  # GSM8K's


def annotated_lines(problem: Problem) -> list[str]:
    """The solution's lines, of which the last gives the answer in a box."""
    text = re.sub(r"^#### .*\Z", "", (problem.solution or "").strip(), flags=re.MULTILINE)
    lines = [line for line in text.splitlines() if line.strip()]
    return lines if last_boxed(text) is not None else [*lines, f"The answer is \\boxed{{{problem.answer}}}."]


def worked_solution(problem: Problem, separator: str) -> str:
    """A solution that has its own box keeps its own layout; plain lines become steps."""
    if problem.solution and last_boxed(problem.solution) is not None and "$" in problem.solution:
        return problem.solution.strip()
    return CALCULATOR_NOTE.sub("", separator.join(annotated_lines(problem)))
