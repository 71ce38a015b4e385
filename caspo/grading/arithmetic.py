"""Finds the calculations in a step and evaluates them exactly. Whatever is not plain arithmetic is passed over."""

import ast
import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

_MONEY = "¤"  # stands for any currency sign before a number
_SPELLINGS = [
    (re.compile(r"[^\S\n]"), " "),
    (re.compile(r"\\[dt]?frac\{([\d.]+)\}\{([\d.]+)\}"), r"(\1/\2)"),
    (re.compile(r"\\boxed\{([-\d.,]+)\}"), r"\1"),
    (re.compile(r"\\times|\\cdot(?!s)|[×·⋅∙∗✕✖]|(?<=[\d)]) x (?=[\d($£€])|(?<=\d)x(?=\d)"), " * "),
    (re.compile(r"\\div|[÷∕]"), " / "),
    (re.compile(r"[−–‐‑]"), "-"),
    (re.compile(r"\\[()\[\]]|\$\$"), "\n"),
    (re.compile(r"(?:\\?\$|[£€¥₹₩₽])(?=\.?\d)"), _MONEY),
    (re.compile(r"\\?\$|[£€¥₹₩₽]|\\left|\\right|\*\*(?!\s*\d)|(?<![\d)])\*\*"), ""),
    (re.compile(r"(?<=\d)(,(\\!)?|\{,\})(?=\d{3}(?!\d))"), ""),
]
_NUMBER = r"(?:\d+(?:\.\d+)?|\.\d+)"
_RUN = re.compile(rf"(?:{_NUMBER}|[-+*/()= {_MONEY}])++")
_LIST_MARK = re.compile(r"^\s*(?:[-*]|\d+[.)])\s+", re.MULTILINE)
# A calculation is whole only between words and punctuation. Any other sign may be an operator that we do not know.
_OPENS = re.compile(r"""(?:^|[^\W\d_]|[\n.,:;!?"“`•<>→⇒≈&#]|\\\\|\\text\{[^{}\d]*: *\}) *\Z""")
_CLOSES = re.compile(r""" *(?:$|[^\W\d_]|[\n.,:;!?"”`<>→⇒&✓✔✅。，]|\\(?:text|quad|\\))""")
# Beside any of these too, a run of numbers is only part of an expression that we cannot read.
_JOINS_BEFORE = re.compile(
    r"(?:[\w^_}%!:,]|[\^_{%√] *|\\[a-z]+ *|\d[^\s:,.]+ +|[\d)}] *[-+*/] *\n *|\d +: *|(?<!['’])\b[^\W\d] +"
    r"|\b(?:of|times|plus|minus|by|and|over|than|less|negative|choose|twice|half|double|triple|sqrt|root"
    r"|log|ln|exp|sin|cos|tan|pi) +)\Z"
)
_JOINS_AFTER = re.compile(
    r"[\w^_{!]|[:,]\d| +: *\d| *\n *[+/]|\.\.| *(?:[A-Za-z]+ +)?(?:[Rr]\b|rem|with a rem|and (?:a )?\d)"
    r"| +(?:[^\W\d]|[a-d]{2}|[xyz]{2}|pi|sqrt|sin|cos|tan|log|ln|squared|cubed|factorial|over|out of)\b"
    r"| +(?:times|plus|minus|divided by) +\d| +(?:half|halves|thirds?|quarters?|(?:four|fif|six|eigh|ten)ths?|tens)\b"
    r"| *(?:\\text\{ *)?(?:percent|hundred|thousand|million|billion|dozen|cents|pence|(?i:[ap]\.?m\b|o.clock))"
    r"| *(?:[A-Za-z/']+ +|\\text\{[^}]*\} *){1,4}[-+*/x=] | *(?:hours?|minutes?|feet|foot|pounds?|years?) +\d"
)
# The first number may be the end of another (`14, 400`), or the start of a range (`days 1-5`).
_UNSURE_START = re.compile(r"\d, \d{3}(?!\d)|\b(?:day|week|month|year|page|age|grade)s \d+-\d+ *=", re.IGNORECASE)
_OTHER_ARITHMETIC = re.compile(
    r"\b(?:[pb]?mod|modulo|in base|binary|octal|hexadecimal|(?:units|ones|last) digit)\b", re.IGNORECASE
)
# A false equation may be written down in order to be rejected.
_SUPPOSED = re.compile(
    r"(?i)\b(?:if|whether|suppose|assum(?:e|ing)|claim(?:s|ed)?|wrote|would \w+|not true|false|wrong|incorrect(?:ly)?)"
    r"(?: that)?[:,]?\s*\Z"
)
_REJECTED = re.compile(
    r"(?i)\s*\?|\s*(?:[^.=\n]{0,40}|\.\s+(?:but|this|that|which|it|no)\b[^.=\n]{0,30})"
    r"(?:\b(?:contradict\w*|impossible|absurd|false|untrue|invalid|nonsense|fails|(?:is|was|'s) (?:wrong|incorrect))\b"
    r"|(?:not|n['’]t|never) (?:\w+ )?(?:true|hold|work|valid|correct|right|possible|satisfied|be|the case|add up)\b)"
    r"|[\s.,(-]*(?:no|wrong|incorrect)[.,!)]"
)
_AFTER_WORD = re.compile(r"[^\W\d] +#?\Z")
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
NEARBY = 40  # characters around it that can change its meaning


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
    left, right = left.replace(_MONEY, ""), right.replace(_MONEY, "")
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
    return any(value == stated * factor or value * factor == stated for factor in factors)


def _turns_cents_into_money(calculation: Calculation, left: str, right: str) -> bool:
    """As in `50 + 50 = $1`."""
    return _MONEY in right and _MONEY not in left and calculation.value == 100 * calculation.stated


def _follows_label(left: str, right: str, before: str) -> bool:
    """In `Step 2 - 12 / 4 = 3`, the first number belongs to the word before it, and the dash is punctuation."""
    label = re.match(r"\d+ *- *", left)
    if not label or not _AFTER_WORD.search(before):
        return False
    rest = _calculation(f"0 + {left[label.end() :]}", right)
    return rest is not None and not rest.false


def _whole_sides(text: str, start: int, end: int) -> list[str]:
    """The sides of the equation at text[start:end], less those that go on beyond it."""
    sides, nearby = [side.strip() for side in text[start:end].split("=")], max(start - NEARBY, 0)
    unsure = any(match.start() < start < match.end() for match in _UNSURE_START.finditer(text, nearby, end))
    if unsure or _JOINS_BEFORE.search(text, nearby, start) or not _OPENS.search(text, nearby, start):
        sides = sides[1:]
    if _JOINS_AFTER.match(text, end) or not _CLOSES.match(text, end):
        sides = sides[:-1]
    return sides


def calculations(text: str) -> Iterator[Calculation]:
    """Each `expression = number`, also within a chain such as `2 + 3 + 4 = 5 + 4 = 9`.

    One that is false as it stands is left out if there is a way to read it as true, or as not asserted.
    """
    if _OTHER_ARITHMETIC.search(text):
        return
    text = _LIST_MARK.sub("", text)
    for pattern, replacement in _SPELLINGS:
        text = pattern.sub(replacement, text)
    for run in _RUN.finditer(text):
        if "=" not in run[0]:
            continue
        start = run.start() + len(run[0]) - len(run[0].lstrip())
        end = run.start() + len(run[0].rstrip())
        before, after = text[max(start - NEARBY, 0) : start], text[end : end + 2 * NEARBY]
        for left, right in pairwise(_whole_sides(text, start, end)):
            found = _calculation(left, right)
            is_excused = (
                found
                and found.false
                and (
                    _SUPPOSED.search(before)
                    or _REJECTED.match(after)
                    or _converts_units(found, after)
                    or _turns_cents_into_money(found, left, right)
                    or _follows_label(left, right, before)
                )
            )
            if found and not is_excused:
                yield found


def miscalculates(question: str, step: str) -> bool:
    """Needs no answer, so a search may ask it."""
    return not _OTHER_ARITHMETIC.search(question) and any(each.false for each in calculations(step))


def numbers(text: str) -> set[Fraction]:
    return {Fraction(number) for number in re.findall(_NUMBER, text.replace(",", "")) if len(number) <= LONGEST}
