"""Rules that read a response's final answer and compare it with the gold."""

from caspo.evaluation.grading.boxes import last_boxed
from caspo.evaluation.grading.rules import RULES, Rule, rule_named

__all__ = ["RULES", "Rule", "last_boxed", "rule_named"]
