"""Find the boxes of a response."""

import re
from typing import NamedTuple

from caspo.grading.chinese import links_in_english
from caspo.grading.notation import closing_brace

MAX_RUN = 200
_BOX = re.compile(r"\\(?:boxed|fbox|framebox)(?:\s*(?=\{)| +([^\s${}]+)|(\d+)|\s*$)")
_REJECTED = re.compile(r"\b(?:not|instead of|rather than) [ $\\(]*$")
# An empty box that echoes the prompt: "I put it in \boxed{}".
_MENTIONED = re.compile(r"(?i)(?:\b(?:in|within|inside|into|using|use|with|the|a)|[在入用于])[ $\\(`\"']*$")
RETRACTION = re.compile(r"(?i)\b(?:wait|wrong|mistake|incorrect|actually|correction)\b|等等|不对|错了|有误|更正")
_LAYOUT = re.compile(r"\\(?:text|mbox|q?quad|[()\[\],;! \\])|[${}*&]")
_NAME = r"((?:[A-Za-z]\w*(?:\(\w+\))?) ?=)"
_DOUBT = "(?i:or|maybe|perhaps|possibly|might|could|alternatively|otherwise)"
# What may stand between boxes that together are one answer, or that hedge between several.
_CONNECTIVE = re.compile(
    r"(?:[a-z]+ ?)?[,;]? ?(?:and|or|as well as)\b[^.!?:]{0,60}"
    rf"|[^.!?]*(?:\. [^.!?]{{0,20}})?\b{_DOUBT}\b[a-z, ]*:? ?{_NAME}?"
    r"|(?:if|when|unless) [^.!?]*"
    rf"|[,;/]? ?-? ?{_NAME}?"
    rf"|[,;.]? ?(?:(?:and|or) )?(?:[-•]|\(?(?:\d\d?|[a-z]|[iv]+)[.)]) ?{_NAME}?"  # the next item of a list
)
_ANOTHER_ANSWER = re.compile(
    rf"(?i)\b(?:(?:{_DOUBT},? the|another|an alternative) (?:\w+ )?answer|answer (?:could|might|may))\b"
)
_SECOND_GUESS = re.compile(
    r"[ $\\)\].,(]*(?i:or )?(?i:maybe|perhaps|possibly) (?:it is |it's )?\$?(-?\d[\d./]*\b)[$)]*(?:[.?]|$)"
)
_CONCLUDES = re.compile(r"(?i)\b(?:so|thus|hence|therefore|then|finally|answer|equivalently|simplif\w+|rather)\b")
_RESTATES = re.compile(r"\b(?:approximately|about|equivalently|decimal|fraction)\b")


class Box(NamedTuple):
    start: int
    end: int
    contents: str | None  # None if the text ends inside the box


def find_boxes(text: str) -> list[Box]:
    """List the outermost boxes. Left out are empty ones that echo the prompt, and those that follow "not"."""
    boxes: list[Box] = []
    at = 0
    while match := _BOX.search(text, at):
        if bare := match[1] or match[2]:
            contents, at = bare.rstrip(".,"), match.end()
        elif (end := closing_brace(text, match.end())) is None:
            return [*boxes, Box(match.start(), len(text), None)]
        else:
            contents, at = text[match.end() + 1 : end].strip(), end + 1
        if not (_REJECTED if contents else _MENTIONED).search(text, max(match.start() - 16, 0), match.start()):
            boxes.append(Box(match.start(), at, contents))
    return boxes


def last_boxed(text: str) -> str | None:
    """Return the contents of the last box that has any, or None if there is none or it is never closed."""
    boxes = [box for box in find_boxes(text) if box.contents != ""]
    return boxes[-1].contents if boxes else None


def final_boxes(text: str, boxes: list[Box]) -> str | None:
    """Join the last box and those listed with it, so that a guess among several is not an answer."""
    if not boxes[-1].contents:
        return None
    if guess := _SECOND_GUESS.match(text, boxes[-1].end):
        return f"{boxes[-1].contents} or {guess[1]}"
    run, separator = [boxes[-1]], ", "
    for box in reversed(boxes[-MAX_RUN:-1]):
        gap = _plain(text[box.end : run[-1].start])
        if not box.contents or not _links(gap):
            break
        run.append(box)
        separator = " or " if re.search(rf"\b{_DOUBT}\b", gap) else separator
    if len({box.contents for box in run}) == 1:
        return boxes[-1].contents
    named = []
    for box in reversed(run):
        name = re.search(rf"{_NAME}$", _plain(text[max(box.start - 20, 0) : box.start]))
        named.append(f"{name[1] if name else ''}{box.contents}")
    return separator.join(dict.fromkeys(named))


def _links(gap: str) -> bool:
    """Whether the text between two boxes lets the first stand beside the second."""
    if len(gap) > 100 or _RESTATES.search(gap):
        return False
    if _ANOTHER_ANSWER.search(gap):
        return not RETRACTION.search(gap)
    return bool(_CONNECTIVE.fullmatch(gap)) and not _CONCLUDES.search(gap)


def _plain(text: str) -> str:
    text = text if text.isascii() else links_in_english(text)
    return " ".join(_LAYOUT.sub(" ", re.sub(r"_\{(\w+)\}", r"_\1", text)).split())
