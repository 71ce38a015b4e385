"""The grader, as the manual offers it to programs."""

from caspo.grading import Rule, last_boxed, rule_named

__all__ = ["Rule", "last_boxed", "rule_named"]
