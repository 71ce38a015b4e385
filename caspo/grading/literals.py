"""CRUXEval's rule: the answer is a Python literal, which is read and never run."""

import ast
import re

from caspo.core.thinking import after_thinking
from caspo.grading.boxes import last_boxed
from caspo.grading.extraction import tagged

MAX_LENGTH = 10_000
_ANSWER_LINE = re.compile(r"(?im)^[ \t*#>-]*(?:final )?answer\**:(?:\*\*)?")
_MENTION = re.compile(r"(?i)\b(?:answer:|(?:answer|output) is\b:?)|(?=`assert f\()|(?<!`)(?=assert f\()")


def _parse(text: str) -> ast.expr | None:
    # Python keeps an unknown escape such as \d but warns, and a warning filter must not change a verdict.
    quiet = re.sub(r"\\([^\n\\'\"abfnrtvxNuU0-7])|\\.", lambda match: "\\" * bool(match[1]) + match[0], text)
    if len(text) > MAX_LENGTH:
        return None
    try:
        return ast.parse((text if re.match(r"\s*r['\"]", text) else quiet).strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _value(text: str) -> tuple[object] | None:
    """Return a literal's value in a tuple, since None is a value too."""
    tree = _parse(text)
    try:
        return (ast.literal_eval(tree),) if tree else None
    except (ValueError, TypeError, RecursionError, OverflowError):
        return None


def _unwrap(text: str) -> str:
    text = text.strip()
    if fenced := re.match(r"(?s)```(?:python|py)?\n?(.*?)```|`([^`]+)`|\*\*(.+?)\*\*", text):
        text = (fenced[1] or fenced[2] or fenced[3] or "").strip()
    if text.startswith(("assert ", "f(")):
        return _expected(text.removeprefix("assert "))
    return text


def _expected(assertion: str) -> str:
    """Return what follows the call in `f(...) == x`, where either side may hold "==" in a string."""
    for match in list(re.finditer("==", assertion))[:20]:
        if isinstance(_parse(assertion[: match.start()]), ast.Call):
            return assertion[match.end() :].strip()
    return assertion


def extract_literal(response: str) -> str | None:
    if not _value(response):  # a string may hold any tag
        response = after_thinking(response)
    response = response.strip()
    if _value(response):
        return response
    markers = list(_ANSWER_LINE.finditer(response)) or list(_MENTION.finditer(response))
    stated = tagged(response) or (response[markers[-1].end() :] if markers else "")
    text = _unwrap(stated or response)
    line = text.partition("\n")[0].strip() if stated else ""
    boxed = last_boxed(text) or ""
    untyped = re.sub(r"\\([{}_])", r"\1", re.sub(r"\\text(?:tt)?\{([^{}]*)\}", r"\1", boxed))
    # A box around a dictionary has escaped braces, but those in a string are the string's own.
    readings = (text.removesuffix("."), text, line.removesuffix("."), line, boxed, untyped)
    return next((reading for reading in readings if _value(reading)), line or None)


def same_literal(gold: str, answer: str) -> bool:
    """Compare with Python's ==, as the benchmark does, so that 1 equals 1.0 and True."""
    expected = _value(gold)
    return gold.strip() == answer.strip() != "" if expected is None else expected == _value(answer)
