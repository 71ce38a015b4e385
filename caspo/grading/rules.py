"""The rules by name."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from caspo.core.errors import CaspoError
from caspo.core.plugins import load_object
from caspo.grading.extraction import stated_answer, value_in_prose
from caspo.grading.labels import BOARDGAME, YES_NO, extract_choice, same_choice
from caspo.grading.literals import extract_literal, same_literal
from caspo.grading.tables import extract_cell, same_cell
from caspo.grading.verbatim import extract_json, extract_text, same_json, same_text
from caspo.recipe.builtin import CHECKER, RULES

MAX_LENGTH = 1500  # longer answers are compared as text, which bounds the work of all that follows
_INTEGER = re.compile(r"-?[0-9]+")


@dataclass(frozen=True)
class Rule:
    """How to find a response's final answer (None if it has none), and whether that answer meets a gold."""

    extract: Callable[[str], str | None]
    same: Callable[[str, str], bool]
    restates: Callable[[str, str, str], bool] | None = None  # whether an equal answer leaves the question's work undone
    boxed: bool = True  # its solutions are prose and LaTeX that end in a box, and not text to take as it is written
    closing: str = "The answer is \\boxed{{answer}}."  # ends a worked solution that states no answer

    def grade(self, gold: str, response: str, question: str = "") -> bool:
        answer = self.extract(response)
        if answer is None or not self.same(gold, answer):
            return False
        return not (question and answer != gold and self.restates and self.restates(gold, answer, question))


def _extract_math(response: str) -> str | None:
    return stated_answer(response, value_in_prose)


def _same_math(gold: str, answer: str) -> bool:
    gold, answer = gold.strip(" \n"), answer.strip(" \n")
    if gold == answer or max(len(gold), len(answer)) > MAX_LENGTH:
        return gold.split() == answer.split() != []
    if _INTEGER.fullmatch(gold) and _INTEGER.fullmatch(answer):
        return int(gold) == int(answer)
    from caspo.grading.comparison import same_mathematics  # loads mpmath

    return same_mathematics(gold, answer)


def _restates_math(gold: str, answer: str, question: str) -> bool:
    from caspo.grading.copying import restates  # loads mpmath

    return max(len(gold), len(answer)) <= MAX_LENGTH and restates(gold, answer, question)


MATH = Rule(_extract_math, _same_math, _restates_math)
CHOICE = Rule(extract_choice, same_choice)
YES_OR_NO = Rule(YES_NO.extract, YES_NO.same)
BOARD_GAME = Rule(BOARDGAME.extract, BOARDGAME.same)
PYTHON_LITERAL = Rule(extract_literal, same_literal, boxed=False, closing="Answer: {answer}")
TABLE = Rule(extract_cell, same_cell)
EXACT = Rule(extract_text, same_text, boxed=False, closing="<answer>{answer}</answer>")
JSON = Rule(extract_json, same_json, boxed=False, closing="```json\n{answer}\n```")


@cache
def rule_named(name: str) -> Rule:
    """Never loads a user's code, so the name may come from data. A checker's answers vote as exact text."""
    if name == CHECKER:
        return EXACT
    if name not in RULES:
        raise CaspoError(f"Unknown grading rule {name!r}. Choose one of: {', '.join(RULES)}.")
    rule: Rule = load_object(RULES[name])
    return rule
