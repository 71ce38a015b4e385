"""Finds the calculations in a step and evaluates them exactly. Whatever is not plain arithmetic is passed over."""

import ast
import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

_SPELLINGS = [
    (re.compile(r"\\[dt]?frac\{([\d.]+)\}\{([\d.]+)\}"), r"(\1/\2)"),
    (re.compile(r"\\boxed\{([-\d.,]+)\}"), r"\1"),
    (re.compile(r"\\times|\\cdot(?!s)|[×·]|(?<=[\d)]) x (?=[\d($])|(?<=\d)x(?=\d)"), " * "),
    (re.compile(r"\\div|÷"), " / "),
    (re.compile(r"[−–]"), "-"),
    (re.compile(r"\\[()\[\]]|\$\$"), "\n"),
    (re.compile(r"\\?\$|\\left|\\right|\*\*(?!\s*\d)|(?<![\d)])\*\*"), ""),
    (re.compile(r"(?<=\d)(,(\\!)?|\{,\})(?=\d{3}(?!\d))"), ""),
]
_NUMBER = r"(?:\d+(?:\.\d+)?|\.\d+)"
_RUN = re.compile(rf"(?:{_NUMBER}|[-+*/()= ])++")
_LIST_MARK = re.compile(r"^\s*(?:[-*]|\d+[.)])\s+", re.MULTILINE)
# Beside any of these, a run of numbers is only part of an expression that we cannot read.
_JOINS_BEFORE = re.compile(
    r"(?:[\w^_}%!:,]|[\^_{%√] *|\\[a-z]+ *|\d[^\s:,.]+ +|[\d)}] *[-+*/] *\n *|\b[fgh] +"
    r"|\b(?:of|x|times|plus|minus|by|and|twice|half|double|triple|sqrt|root|log|ln|exp|sin|cos|tan) +)\Z"
)
_JOINS_AFTER = re.compile(
    r"[\w^_{!]|[:,]\d| *[%^√π]| *\\(?!text|quad|\\)|\.\.| *(?:[A-Za-z]+ +)?(?:[Rr]\b|rem|with a rem|and (?:a )?\d)"
    r"| *(?:\\text\{ *)?(?:percent|thousand|million|billion|dozen|cents|(?i:[ap]\.?m\b|o.clock))"
    r"| *(?:[A-Za-z/']+ +|\\text\{[^}]*\} *){1,4}[-+*/x=] | *(?:hours?|minutes?|feet|foot|pounds?|years?) +\d"
)
# The first number may be the end of another (`14, 400`), or the start of a range (`days 1-5`).
_UNSURE_START = re.compile(r"\d, \d{3}(?!\d)|\b(?:day|week|month|year|page|age|grade)s \d+-\d+ *=", re.IGNORECASE)
_OTHER_ARITHMETIC = re.compile(
    r"\b(?:[pb]?mod|modulo|in base|binary|octal|hexadecimal|(?:units|ones|last) digit)\b", re.IGNORECASE
)
_NOT_ASSERTED = re.compile(
    r"\s*\?|\s*[^.=\n]{0,40}\b(?:contradiction|impossible|(?:which|this|that) is (?:false|not true))"
)
# A result may be in another unit than its operands, as in `60 + 60 = 2 hours`.
_UNIT = re.compile(r" *(?:\\text\{ *)?([A-Za-z]+)")
_CONVERSIONS = [
    (re.compile(r"(sec(ond)?|min(ute)?|h(ou)?r)s?|h"), (24, 60, 3600)),
    (re.compile(r"(day|week|month|year)s?"), (4, 7, 12, 24, 30, 52, 365)),
    (re.compile(r"inch(es)?|f(oo|ee)?t|(yard|mile)s?"), (3, 12, 36, 1760, 5280)),
    (re.compile(r"oz|(ounce|pound|lb|ton|cup|pint|quart|gallon)s?"), (4, 8, 16, 128, 2000)),
    (re.compile(r"[kcm]?[mgl]|(kilo|centi|milli)?(met(er|re)|gram|lit(er|re))s?|dollars?"), (100, 1000)),
]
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


def _converts_units(calculation: Calculation, after: str) -> bool:
    unit = _UNIT.match(after)
    factors = next((factors for names, factors in _CONVERSIONS if unit and names.fullmatch(unit[1].lower())), ())
    value, stated = calculation.value, calculation.stated
    return calculation.false and any(value == stated * factor or value * factor == stated for factor in factors)


def calculations(text: str) -> Iterator[Calculation]:
    """Each `expression = number`, also within a chain such as `2 + 3 + 4 = 5 + 4 = 9`."""
    if _OTHER_ARITHMETIC.search(text):
        return
    text = _LIST_MARK.sub("", text)
    for pattern, replacement in _SPELLINGS:
        text = pattern.sub(replacement, text)
    for run in _RUN.finditer(text):
        sides = [side.strip() for side in run[0].split("=")]
        start = run.start() + len(run[0]) - len(run[0].lstrip())
        end = run.start() + len(run[0].rstrip())
        if len(sides) < 2 or _NOT_ASSERTED.match(text, end):
            continue
        nearby = max(start - 40, 0)
        unsure = any(match.start() < start < match.end() for match in _UNSURE_START.finditer(text, nearby, end))
        if unsure or _JOINS_BEFORE.search(text, nearby, start):
            sides = sides[1:]
        if _JOINS_AFTER.match(text, end):
            sides = sides[:-1]
        for left, right in pairwise(sides):
            if (found := _calculation(left, right)) and not _converts_units(found, text[end : end + 40]):
                yield found


def miscalculates(question: str, step: str) -> bool:
    """Needs no answer, so a search may ask it."""
    return not _OTHER_ARITHMETIC.search(question) and any(each.false for each in calculations(step))


def numbers(text: str) -> set[Fraction]:
    return {Fraction(number) for number in re.findall(_NUMBER, text.replace(",", "")) if len(number) <= LONGEST}
