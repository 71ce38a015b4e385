"""Find the boxes of a response."""

import re
from typing import NamedTuple

from caspo.evaluation.grading.notation import closing_brace

MAX_RUN = 200
_BOX = re.compile(r"\\(?:boxed|fbox|framebox)(?:\s*(?=\{)| +([^\s${}]+)|(\d+)|\s*$)")
_REJECTED = re.compile(r"\b(?:not|instead of|rather than) [ $\\(]*$")
_LAYOUT = re.compile(r"\\(?:text|mbox|q?quad|[()\[\],;! \\])|[${}*&]")
_NAME = r"((?:[A-Za-z]\w*(?:\(\w+\))?) ?=)"
# What may stand between boxes that together are one answer, or that hedge between several.
_CONNECTIVE = re.compile(
    r"(?:[a-z]+ ?)?[,;]? ?(?:and|or|as well as)\b[^.!?:]{0,60}"
    r"|[^.!?]*(?:\. [^.!?]{0,20})?\b(?i:or|maybe|perhaps|possibly|might|could|alternatively)\b[a-z, ]*"
    rf"|[,;]? ?-? ?{_NAME}?"
)
_CONCLUDES = re.compile(r"(?i)\b(?:so|thus|hence|therefore|then|finally|answer|equivalently|simplif\w+|rather)\b")
_RESTATES = re.compile(r"\b(?:approximately|about|equivalently|decimal|fraction)\b")


class Box(NamedTuple):
    start: int
    end: int
    contents: str | None  # None if the text ends inside the box


def find_boxes(text: str) -> list[Box]:
    """List the outermost boxes. Left out are empty ones, which echo the prompt, and those that follow "not"."""
    boxes: list[Box] = []
    at = 0
    while match := _BOX.search(text, at):
        if bare := match[1] or match[2]:
            contents, at = bare.rstrip(".,"), match.end()
        elif (end := closing_brace(text, match.end())) is None:
            return [*boxes, Box(match.start(), len(text), None)]
        else:
            contents, at = text[match.end() + 1 : end].strip(), end + 1
        if contents and not _REJECTED.search(text, max(match.start() - 16, 0), match.start()):
            boxes.append(Box(match.start(), at, contents))
    return boxes


def last_boxed(text: str) -> str | None:
    """Return the contents of the last box, or None if there is none or it is never closed."""
    boxes = find_boxes(text)
    return boxes[-1].contents if boxes else None


def final_boxes(text: str, boxes: list[Box]) -> str | None:
    """Join the last box and those listed with it, so that a guess among several is not an answer."""
    run, separator = [boxes[-1]], ", "
    for box in reversed(boxes[-MAX_RUN:-1]):
        gap = _plain(text[box.end : run[-1].start])
        if len(gap) > 100 or not _CONNECTIVE.fullmatch(gap) or _CONCLUDES.search(gap) or _RESTATES.search(gap):
            break
        run.append(box)
        separator = " or " if re.search(r"\bor\b", gap) else separator
    if boxes[-1].contents is None or len({box.contents for box in run}) == 1:
        return boxes[-1].contents
    named = []
    for box in reversed(run):
        name = re.search(rf"{_NAME}$", _plain(text[max(box.start - 20, 0) : box.start]))
        named.append(f"{name[1] if name else ''}{box.contents}")
    return separator.join(dict.fromkeys(named))


def _plain(text: str) -> str:
    return " ".join(_LAYOUT.sub(" ", re.sub(r"_\{(\w+)\}", r"_\1", text)).split())
