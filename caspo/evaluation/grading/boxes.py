"""Find the boxes of a response."""

import re
from typing import NamedTuple

from caspo.evaluation.grading.notation import closing_brace

_BOX = re.compile(r"\\(?:boxed|fbox|framebox)(?:\s*(?=\{)| +([^\s${}]+)|(\d+)|\s*$)")
_LAYOUT = re.compile(r"\\(?:text|mbox|q?quad|[()\[\],;! \\])|[${}*&]")
_NAME = r"((?:[A-Za-z]\w*(?:\(\w+\))?) ?=)"
# What may stand between boxes that together are one answer, or that hedge between several.
_CONNECTIVE = re.compile(
    rf"(?:[a-z]+ ?)?[,;]? ?(?:(?:and|or|as well as)\b[^.!?:]{{0,60}}?|(?:\.? ?(?i:or|maybe|perhaps|possibly)\b[a-z, ]*))"
    rf"|[,;]? ?-? ?{_NAME}?"
)
_CONCLUDES = re.compile(r"(?i)\b(?:so|thus|hence|therefore|then|finally|answer|equivalently|simplif\w+|rather)\b")
_RESTATES = re.compile(r"\b(?:approximately|about|equivalently|decimal|fraction)\b")


class Box(NamedTuple):
    start: int
    end: int
    contents: str | None  # None if the text ends inside the box


def find_boxes(text: str) -> list[Box]:
    """List the outermost boxes. Empty ones, which only echo the prompt, are left out."""
    boxes, at = [], 0
    while match := _BOX.search(text, at):
        if bare := match[1] or match[2]:
            contents, at = bare.rstrip(".,"), match.end()
        elif (end := closing_brace(text, match.end())) is None:
            return [*boxes, Box(match.start(), len(text), None)]
        else:
            contents, at = text[match.end() + 1 : end].strip(), end + 1
        if contents:
            boxes.append(Box(match.start(), at, contents))
    return boxes


def last_boxed(text: str) -> str | None:
    """Return the contents of the last box, or None if there is none or it is never closed."""
    boxes = find_boxes(text)
    return boxes[-1].contents if boxes else None


def final_boxes(text: str, boxes: list[Box]) -> list[str]:
    """Return the last box and those listed with it, each once, so that a guess among several is not an answer."""
    run = [boxes[-1]]
    for box in reversed(boxes[:-1]):
        gap = _plain(text[box.end : run[-1].start])
        if len(gap) > 100 or not _CONNECTIVE.fullmatch(gap) or _CONCLUDES.search(gap) or _RESTATES.search(gap):
            break
        run.append(box)
    if boxes[-1].contents is None:
        return []
    if len(run) == 1:
        return [boxes[-1].contents]
    named = []
    for box in reversed(run):
        name = re.search(rf"{_NAME}$", _plain(text[max(box.start - 20, 0) : box.start]))
        named.append(f"{name[1] if name else ''}{box.contents}")
    return list(dict.fromkeys(named))


def _plain(text: str) -> str:
    return " ".join(_LAYOUT.sub(" ", re.sub(r"_\{(\w+)\}", r"_\1", text)).split())
