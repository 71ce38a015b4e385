"""Rules that read a response's final answer and compare it with the gold."""

from caspo.grading.boxes import last_boxed
from caspo.grading.rules import Rule, rule_named

__all__ = ["Rule", "last_boxed", "rule_named"]
