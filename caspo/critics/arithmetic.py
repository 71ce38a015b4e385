"""Finds the calculations in a step and evaluates them exactly. Whatever is not plain arithmetic is passed over."""

import ast
import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

_SPELLINGS = [
    (re.compile(r"\\[dt]?frac\{([\d.]+)\}\{([\d.]+)\}"), r"(\1/\2)"),
    (re.compile(r"\\boxed\{([-\d.,]+)\}"), r"\1"),
    (re.compile(r"\\times|\\cdot(?!s)|[×·]|(?<=[\d)]) x (?=[\d($])|(?<=\d)x(?=\d)"), " * "),
    (re.compile(r"\\div|÷"), " / "),
    (re.compile(r"[−–]"), "-"),
    (re.compile(r"\\[()\[\]]|\$\$"), "\n"),
    (re.compile(r"\\?\$|\\left|\\right|\*\*(?!\s*\d)|(?<![\d)])\*\*"), ""),
    (re.compile(r"(?<=\d)(,|\{,\})(?=\d{3}(?!\d))"), ""),
]
_NUMBER = r"(?:\d+(?:\.\d+)?|\.\d+)"
_RUN = re.compile(rf"(?:{_NUMBER}|[-+*/()= ])++")
_LIST_MARK = re.compile(r"^\s*(?:[-*]|\d+[.)])\s+", re.MULTILINE)
# Beside any of these, a run of numbers is only part of an expression that we cannot read.
_JOINS_BEFORE = re.compile(
    r"(?:[\w^_}%!:,]|[\^_{%√] *|\\[a-z]+ *|\d[^\s:,.]+ +|\b(?:of|x|times|plus|minus|by|and) +)\Z"
)
_JOINS_AFTER = re.compile(
    r"[\w^_{!]|[:,]\d| *[%^]| *\\(?!text|quad|\\)|\.\.| *(?:[A-Za-z]+ +)?(?:[Rr]\b|rem|with a rem|and (?:a )?\d)"
    r"| *(?:percent|thousand|million|billion|dozen|cents)| *(?:[A-Za-z/']+ +|\\text\{[^}]*\} *){1,4}[-+*/x=] "
)
_OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}
LONGEST = 200  # characters in a calculation


@dataclass(frozen=True)
class Calculation:
    value: Fraction  # of the left side
    stated: Fraction  # the number on the right
    decimals: int
    operands: tuple[Fraction, ...]
    terms: tuple[Fraction, ...] | None  # the signed operands, if it only adds and subtracts

    @property
    def exact(self) -> bool:
        return self.value == self.stated

    @property
    def false(self) -> bool:
        """Not even rounding, up or down, explains the stated number."""
        return abs(self.value - self.stated) >= Fraction(1, 10**self.decimals)


def _evaluate(node: ast.expr, source: str) -> tuple[Fraction, tuple[Fraction, ...], tuple[Fraction, ...] | None]:
    """Value, operands and signed terms."""
    match node:
        case ast.Constant():
            number = Fraction(source[node.col_offset : node.end_col_offset])
            return number, (number,), (number,)
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant() as operand):
            number = -_evaluate(operand, source)[0]
            return number, (number,), (number,)
        case ast.BinOp() if type(node.op) in _OPERATORS:
            (left, firsts, ours), (right, seconds, theirs) = _evaluate(node.left, source), _evaluate(node.right, source)
            terms = None
            if ours and theirs and isinstance(node.op, ast.Add | ast.Sub):
                terms = ours + tuple(term if isinstance(node.op, ast.Add) else -term for term in theirs)
            return _OPERATORS[type(node.op)](left, right), firsts + seconds, terms
    raise ValueError("not arithmetic")


def _calculation(left: str, right: str) -> Calculation | None:
    # `6 / 1/2` divides by a half, and a leading sign may continue an earlier sum.
    if (
        not re.fullmatch(rf"-?{_NUMBER}", right)
        or re.search(r"/[ \d.]*/|^[-+*/] |^[+*/]", left)
        or len(left + right) > LONGEST
    ):
        return None
    try:
        value, operands, terms = _evaluate(ast.parse(left, mode="eval").body, left)
    except (SyntaxError, ValueError, ZeroDivisionError):
        return None
    decimals = len(right.partition(".")[2].rstrip("0"))
    return Calculation(value, Fraction(right), decimals, operands, terms) if len(operands) > 1 else None


def calculations(text: str) -> Iterator[Calculation]:
    """Each `expression = number`, also within a chain such as `2 + 3 + 4 = 5 + 4 = 9`."""
    text = _LIST_MARK.sub("", text)
    for pattern, replacement in _SPELLINGS:
        text = pattern.sub(replacement, text)
    for run in _RUN.finditer(text):
        sides = [side.strip() for side in run[0].split("=")]
        start = run.start() + len(run[0]) - len(run[0].lstrip())
        end = run.start() + len(run[0].rstrip())
        if _JOINS_BEFORE.search(text, max(start - 40, 0), start):
            sides = sides[1:]
        if _JOINS_AFTER.match(text, end):
            sides = sides[:-1]
        for left, right in zip(sides, sides[1:], strict=False):
            if found := _calculation(left, right):
                yield found


def numbers(text: str) -> set[Fraction]:
    return {Fraction(number) for number in re.findall(_NUMBER, text.replace(",", "")) if len(number) <= LONGEST}
