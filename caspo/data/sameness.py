"""When two questions are the same one, typed differently."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby

from caspo.core.records import Problem

_MARKS = {
    "'": "‘’‚‛′ʼ‹›",
    '"': "“”„‟«»「」『』",
    "-": "‐‑‒–—―−",
    "/": "⁄∕",
    ".": "。",
    ",": "、",
    "": "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff",  # they print as nothing
}
_PLAIN_MARKS = str.maketrans({mark: plain for plain, marks in _MARKS.items() for mark in marks})
_COMMANDS = {
    "\\frac": "dfrac tfrac cfrac",
    "\\binom": "dbinom tbinom",
    "": "left right displaystyle textstyle quad qquad dots ldots cdots text textrm textbf textit emph mathrm mbox",
    "×": "times",
    "·": "cdot",
    "÷": "div",
    "≤": "le leq leqslant",
    "≥": "ge geq geqslant",
    "≠": "ne neq",
    "<": "lt",
    ">": "gt",
    "π": "pi",
    "θ": "theta",
}
_PLAIN_COMMANDS = {f"\\{name}": plain for plain, names in _COMMANDS.items() for name in names.split()}
_COMMAND = re.compile(r"\\[a-zA-Z]+")
_DEGREES = re.compile(r"\^\{?\\circ\}?")
_THIN_SPACE_IN_NUMBER = re.compile(r"\\,(?<=\d\\,)(?=\d{3})")
_LAYOUT = re.compile(r"\$|\\[()\[\],;:! ]|\.(?!\d)|\?(?!\d)")
_SPACE_BETWEEN_DIGITS = re.compile(r" (?<=\d )(?=\d)")
_NEEDLESS_BRACES = re.compile(r"\{(.|[^\W\d]+)\}")


def question_key(problem: Problem) -> str:
    """Equal for questions that differ only in case, spacing, punctuation's style, Unicode form or LaTeX's spelling.

    The earlier turns of a chat are part of its question, but the system turn is not.
    """
    turns = [turn.content for turn in problem.earlier_turns if turn.role != "system"]
    return "\n".join(map(_plain, [*turns, problem.question]))


class Questions:
    """A set of problems, to look others up in.

    A system turn may only set the tone, or may hold the data that the question is about. So one question under two
    system turns is two problems, unless both have the same answer.
    """

    def __init__(self, problems: Iterable[Problem]) -> None:
        self._systems: dict[str, set[str]] = {}
        self._answered: set[tuple[str, str]] = set()
        for problem in problems:
            key = question_key(problem)
            self._systems.setdefault(key, set()).add(problem.system)
            self._answered.add((key, problem.answer))

    def __contains__(self, problem: Problem) -> bool:
        if not self._systems or not (systems := self._systems.get(key := question_key(problem))):
            return False
        if not problem.system or "" in systems or problem.system in systems:
            return True
        return bool(problem.answer) and (key, problem.answer) in self._answered


def _plain(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _with_positions(text.replace("´", "'"))).translate(_PLAIN_MARKS)
    text = text.replace("`", "'").replace('"', "''")  # two, so that f'' and f″ are one
    text = _DEGREES.sub("°", _THIN_SPACE_IN_NUMBER.sub("", text))
    text = _COMMAND.sub(lambda command: _PLAIN_COMMANDS.get(command[0], command[0]), text)
    # Only between digits does a space mean something: 1 1/2 is not 11/2.
    parts = _SPACE_BETWEEN_DIGITS.split(" ".join(_LAYOUT.sub(" ", text).split()))
    text = " ".join(part.replace(" ", "") for part in parts)
    return _NEEDLESS_BRACES.sub(r"\1", text).casefold()


def _with_positions(text: str) -> str:
    """Spells out what NFKC would lose, as it makes 22 of 2² and 11/2 of 1½."""
    forms = {"<super>": "^{{{}}}", "<sub>": "_{{{}}}", "<fraction>": " {} "}
    runs = groupby(text, key=lambda character: forms.get(unicodedata.decomposition(character).partition(" ")[0], "{}"))
    return "".join(form.format("".join(run)) for form, run in runs)
