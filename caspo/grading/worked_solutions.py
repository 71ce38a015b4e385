"""A problem's worked solution, in the form in which a model should write it."""

import re

from caspo.core.records import Problem
from caspo.core.thinking import thinking_and_reply
from caspo.grading import last_boxed, rule_named
from caspo.recipe.builtin import CHECKER

CALCULATOR_NOTE = re.compile(r"<<([^<>=]*=[^<>=]*)>>")  # GSM8K's


def _closing(problem: Problem, answer: str | None = None) -> str:
    return rule_named(problem.rule).closing.replace("{answer}", answer or problem.answer)


def _as_written(problem: Problem, text: str, separator: str) -> str:
    """Only a checker knows what form its answers take."""
    text, rule = text.strip(), rule_named(problem.rule)
    if problem.rule == CHECKER or any(rule.grade(gold, text) for gold in problem.answers):
        return text
    return (text + separator + _closing(problem)).lstrip()


def _lines(problem: Problem, text: str) -> list[str]:
    text = re.sub(r"^#### .*\Z", "", text.strip(), flags=re.MULTILINE)
    lines = [line for line in text.splitlines() if line.strip()]
    return lines if last_boxed(text) is not None else [*lines, _closing(problem)]


def _laid_out(problem: Problem, text: str, separator: str) -> str:
    """A solution that has its own box keeps its own layout; plain lines become steps."""
    if not rule_named(problem.rule).boxed:
        return _as_written(problem, text, separator)
    if last_boxed(text) is not None and "$" in text:
        return text.strip()
    return CALCULATOR_NOTE.sub("", separator.join(_lines(problem, text)))


def _work(problem: Problem) -> str:
    """Thinking is a draft, so it serves only where the reply shows no work."""
    thinking, reply = thinking_and_reply(problem.solution or "")
    shows_work = len(reply.strip().splitlines()) > 1 or not rule_named(problem.rule).boxed
    return reply if shows_work or not thinking else f"{thinking}\n\n{reply}"


def annotated_lines(problem: Problem) -> list[str]:
    """The solution's lines, of which the last gives the answer in a box."""
    return _lines(problem, _work(problem))


def worked_solution(problem: Problem, separator: str) -> str:
    """With no tags."""
    return _laid_out(problem, _work(problem), separator)


def own_thinking_and_reply(problem: Problem, separator: str) -> tuple[str, str]:
    thinking, reply = thinking_and_reply(problem.solution or "")
    return thinking, _laid_out(problem, reply, separator)


def work_and_conclusion(problem: Problem, separator: str) -> tuple[str, str]:
    """A solution with no thinking of its own, as thinking and a reply. Text such as a program is all reply."""
    text = worked_solution(problem, separator)
    if not rule_named(problem.rule).boxed:
        return "", text
    conclusion = _closing(problem, last_boxed(text))
    return text.removesuffix(conclusion).strip(), conclusion
