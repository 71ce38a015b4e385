"""Answers that are taken as they are written: exact text, code and JSON."""

import json
import re
from decimal import Decimal
from typing import Any

from caspo.core.thinking import after_thinking
from caspo.grading.boxes import last_boxed

_TAGGED = re.compile(r"(?is)<answer>((?:(?!<answer>).)*?)</answer>")
_FENCED = re.compile(r"(?s)```(?:[\w+#-]*[ \t]*\n)?(.*?)```")
_ANSWER_LINE = re.compile(r"(?m)^[*#> ]*(?:Final [Aa]nswer|Answer)\**:(?:\*\*)?")
_OPENING = re.compile(r"[\[{]")
_JSON_START = re.compile(r"""\{\s*["'}]|\[\s*(?:[-"'\d\[\]{]|true|false|null)""")
MAX_JSON_LENGTH = 100_000  # bounds the search for a value in prose


def _unfenced(text: str) -> str:
    fenced = _FENCED.match(text := text.strip())
    return fenced[1].strip() if fenced and fenced.end() == len(text) else text


def extract_text(response: str) -> str | None:
    """The part of the reply that is marked as the answer, or else all of it."""
    reply = after_thinking(response)
    if tagged := _TAGGED.findall(reply):
        return _unfenced(tagged[-1]) or None
    if lines := list(_ANSWER_LINE.finditer(reply)):
        reply = reply[lines[-1].end() :]
    blocks = _FENCED.findall(reply)
    return (blocks[-1] if blocks else last_boxed(reply) or reply).strip() or None


def same_text(gold: str, answer: str) -> bool:
    """Only the amount of white space, and a code fence around the whole, may differ."""
    return _unfenced(gold).split() == _unfenced(answer).split() != []


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A key that is given twice would let one reply hold two answers."""
    if len(values := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return values


def _number(text: str) -> tuple[Decimal]:
    """In a tuple, since Python would take `true` for 1."""
    return (Decimal(text),)


_DECODER = json.JSONDecoder(
    parse_int=_number, parse_float=_number, parse_constant=_refuse, object_pairs_hook=_without_repeats
)
_NOT_JSON = (ValueError, ArithmeticError, RecursionError)


def is_json(text: str) -> bool:
    return same_json(text, text)


def _end_of_brackets(text: str, start: int) -> int:
    depth = 0
    for bracket in re.compile(r"[][{}]").finditer(text, start):
        depth += 1 if bracket[0] in "[{" else -1
        if not depth:
            return bracket.end()
    return len(text)


def extract_json(response: str) -> str | None:
    """The marked answer if it is JSON, or else its last object or array. A part of a broken value is no answer."""
    if is_json(response):  # its strings may hold any mark
        return response.strip()
    text = extract_text(response) or ""
    if is_json(text):
        return text
    text, found, position = text if len(text) <= MAX_JSON_LENGTH else "", None, 0
    while opening := _OPENING.search(text, position):
        try:
            position = _DECODER.raw_decode(text, opening.start())[1]
            found = text[opening.start() : position]
        except _NOT_JSON:
            position = _end_of_brackets(text, opening.start())
            if _JSON_START.match(text, opening.start()):
                found = None
    return found


def same_json(gold: str, answer: str) -> bool:
    """Keys may come in any order, and numbers are compared by value."""
    try:
        return bool(_DECODER.decode(gold) == _DECODER.decode(answer))
    except _NOT_JSON:
        return False
