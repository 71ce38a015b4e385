"""Grades one response."""

from caspo.grading import rule_named


def grade(gold: str | float, response: str, question: str = "", rule: str = "math") -> bool:
    """Whether the response's final answer is the gold one. With the question, a mere copy of it does not count."""
    return rule_named(rule).grade(str(gold), response, question)
