"""Grades a response to a problem, by whatever the problem's task calls for."""

from caspo.core.records import Problem
from caspo.core.thinking import thinking_and_reply
from caspo.grading import last_boxed, rule_named
from caspo.grading.arithmetic import miscalculates
from caspo.grading.checker import accepted
from caspo.recipe.data import DataSettings


def is_correct(problem: Problem, response: str, data: DataSettings) -> bool:
    """A problem says only which setting names its checker, so the code comes from the recipe and never from data."""
    if problem.checker:
        _, reply = thinking_and_reply(response)
        only_thought = reply != response and not reply.strip()
        return not only_thought and accepted(problem, reply, data)
    return any(rule_named(problem.rule).grade(gold, response, problem.question) for gold in problem.answers)


def is_boxed(problem: Problem) -> bool:
    return rule_named(problem.rule).boxed


def has_false_calculation(problem: Problem, step: str) -> bool:
    """In code, `WHERE 1 + 1 = 3` asserts nothing."""
    return is_boxed(problem) and miscalculates(problem.question, step)


def is_well_formed(problem: Problem, response: str) -> bool:
    """Whether it gives an answer in the form that its rule asks for."""
    rule = rule_named(problem.rule)
    return (last_boxed if rule.boxed else rule.extract)(response) is not None
