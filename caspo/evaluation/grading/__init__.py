"""Rules that read a response's final answer and compare it with the gold."""

from collections.abc import Callable
from dataclasses import dataclass

from caspo.errors import CaspoError


def last_boxed(text: str) -> str | None:
    """Return the contents of the last complete box."""
    _, box, rest = text.rpartition("\\boxed{")
    depth = 1
    for index, char in enumerate(rest if box else ""):
        depth += (char == "{") - (char == "}")
        if not depth:
            return rest[:index]
    return None


@dataclass(frozen=True)
class Rule:
    extract: Callable[[str], str | None]
    same: Callable[[str, str], bool]

    def grade(self, gold: str, response: str) -> bool:
        answer = self.extract(response)
        return answer is not None and self.same(gold, answer)


def _extract(response: str) -> str | None:
    return last_boxed(response) or response.partition("Answer:")[2].strip() or None


def _same(gold: str, answer: str) -> bool:
    return gold.lower().split() == answer.lower().split()


RULES = {name: Rule(_extract, _same) for name in ("math", "choice", "yes-no", "boardgame", "python-literal", "table")}


def rule_named(name: str) -> Rule:
    if name not in RULES:
        raise CaspoError(f"Unknown grading rule {name!r}. Choose one of: {', '.join(RULES)}.")
    return RULES[name]
