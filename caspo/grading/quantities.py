"""One number or formula with its unit, and when a rounded number may stand for it."""

import re
from fractions import Fraction
from typing import NamedTuple

from caspo.grading.expressions import Tree, names_in, number, parse, reciprocal, substitute
from caspo.grading.notation import UPRIGHT
from caspo.grading.units import Unit, conversion, split_unit
from caspo.grading.values import difference, equal, real_value
from caspo.grading.words import is_word, spelled_number

GOLD_DIGITS = 3
ANSWER_DIGITS = 4
TRUNCATED_DIGITS = 5
FLOAT_DIGITS = 14
RELATIVE_TOLERANCE = Fraction(1, 10_000)
_DECIMAL = re.compile(r"[-+]? ?(?=\.?\d)(\d*)\.?(\d*)(?:\.\.\.|(?:[eE]| *\* *10 ?\^ ?[{(]? ?)([-+]?\d{1,3}) ?[})]?)?")
_TEXT = re.compile(
    r"^(?:[A-Z]{2,}|[Nn]o|on|\d{4}-\d\d-\d\d|\d\d?([-/])\d\d?\1\d{4})$|(?:^| )(?:or|if|to|is|at|by|of|no)(?: |$)"
)
_RADIANS_PER_DEGREE = ("multiply", ("constant", "pi"), number(Fraction(1, 180)))


class Rounding(NamedTuple):
    """How a decimal was written."""

    digits: int
    places: int
    step: Fraction


class Quantity(NamedTuple):
    tree: Tree
    unit: Unit = Unit()
    rounding: Rounding | None = None
    product: Tree | None = None  # the reading in which a doubtful unit is a symbol


def read_quantity(text: str) -> Quantity | None:
    if (spelled := spelled_number(text)) is not None:
        return Quantity(number(spelled))
    if compound := _read_compound(text):
        return compound
    amount, unit = split_unit(text)
    if _is_text(amount):
        return None
    tree = parse(amount)
    if tree is None:
        return None
    return Quantity(tree, unit, _rounding(amount), parse(text) if unit.doubtful else None)


def _is_text(text: str) -> bool:
    """Whether letters or digits that could be multiplied and subtracted are words, a code or a date instead."""
    if _TEXT.search(text.replace(UPRIGHT, "")):
        return True
    runs = re.findall(r"(?<![A-Za-z\\])[A-Za-z]{3,}", re.sub(r"_ ?\{[^{}]*\}", "", text))
    # Within a formula, a short run such as the "iwt" of an exponent is symbols.
    stands_apart = re.search(r"(?<![\w\\{])[A-Za-z]{5}|^[A-Za-z ]+$|^[A-Za-z]{3,} |\d [A-Za-z]{3}", text)
    return bool(stands_apart) and any(map(is_word, runs))


def _read_compound(text: str) -> Quantity | None:
    """Read an amount in several units, such as 2 hours 30 minutes, as one in the first of them."""
    text = re.sub(r"^(\d+) ?° ?(\d+) ?'(?: ?([\d.]+) ?(?:''|\"))?$", _spell_angle, text)
    if not re.fullmatch(rf"(?:\d+(?:\.\d+)? *{UPRIGHT}?[A-Za-z]{{2,}}\.? *){{2,3}}", text):
        return None
    parts = [split_unit(part.strip()) for part in re.findall(r"\d[\d.]*\D+", text)]
    unit = parts[0][1]
    if not unit.dimensions or any(other.dimensions != unit.dimensions for _, other in parts):
        return None
    return Quantity(number(sum(Fraction(amount) * other.size / unit.size for amount, other in parts)), unit)


def _spell_angle(match: re.Match[str]) -> str:
    return f"{match[1]} degrees {match[2]} arcminutes {match[3] or 0} arcseconds"


def _rounding(text: str) -> Rounding | None:
    match = _DECIMAL.fullmatch(text)
    # Halves, quarters and eighths are far more often exact than rounded.
    if not match or (not match[3] and (Fraction(f"0.{match[2]}0") * 8).denominator == 1):
        return None
    places = len(match[2])
    digits = len((match[1] + match[2]).lstrip("0"))
    float_noise = max(digits - FLOAT_DIGITS, 0)
    return Rounding(digits, places, Fraction(10) ** (int(match[3] or 0) - places + float_noise))


def same_quantity(gold: Quantity, answer: Quantity) -> bool:
    if (gold.product or answer.product) and equal(gold.product or gold.tree, answer.product or answer.tree):
        return True
    if gold.unit.doubtful and not answer.unit.dimensions:
        return False
    factors = _factors(gold, answer)
    return any(_same_amount(gold, answer, factor) for factor in factors)


def _factors(gold: Quantity, answer: Quantity) -> list[Tree]:
    """List what the answer may be multiplied by to be in the gold's unit."""
    scale = Fraction(answer.unit.scale, gold.unit.scale)
    for marked, plain, direction in ((answer, gold, 1), (gold, answer, -1)):
        if marked.unit.measures("degree") and (plain.unit.measures("radian") or _is_angle(plain)):
            return [("power", _RADIANS_PER_DEGREE, number(direction))]
        if marked.unit.measures("percent") and plain.unit == Unit():
            # A gold of 35 may be a count of percent, but a gold of 0.5 is a half.
            may_drop_sign = abs(real_value(plain.tree) or 1) >= 1 or (marked is gold and plain.tree == gold.tree)
            return [number(Fraction(1, 100) ** direction)] + [number(1)] * may_drop_sign
    factor = conversion(answer.unit, gold.unit)
    return [] if factor is None else [number(factor * scale)]


def _is_angle(quantity: Quantity) -> bool:
    return not quantity.unit.dimensions and "pi" in names_in(quantity.tree, "constant")


def _same_amount(gold: Quantity, answer: Quantity, factor: Tree) -> bool:
    given = answer.tree if factor == number(1) else ("multiply", answer.tree, factor)
    if equal(gold.tree, _rename_dummy(given, gold.tree)):
        return True
    if "log" in names_in(("add", gold.tree, given), "operation") and equal(*map(_base_ten, (gold.tree, given))):
        return True
    if gold.rounding and gold.rounding.digits >= GOLD_DIGITS and (gold.rounding.places > 1 or not answer.rounding):
        is_short = given[0] == "number" and not answer.rounding and (given[1] * 8).denominator == 1
        if not is_short and _rounds_to(given, gold.tree, gold.rounding):
            return True
    if gold.rounding and answer.rounding and _rounds_to(given, gold.tree, gold.rounding):
        error = real_value(("multiply", difference(given, gold.tree), reciprocal(gold.tree)))
        if error is not None and float(abs(error)) <= RELATIVE_TOLERANCE:
            return True
    # A gold that was itself rounded to few digits may lose one more.
    enough = GOLD_DIGITS if gold.rounding and gold.rounding.digits <= ANSWER_DIGITS else ANSWER_DIGITS
    if answer.rounding and answer.rounding.digits >= enough and answer.rounding.places > 1:
        exact = real_value(gold.tree)
        is_count = isinstance(exact, Fraction) and exact.denominator == 1 and not gold.rounding
        expected = ("multiply", gold.tree, reciprocal(factor))
        return not is_count and _rounds_to(expected, answer.tree, answer.rounding)
    return False


def _rounds_to(exact: Tree, decimal: Tree, rounding: Rounding) -> bool:
    steps = real_value(("multiply", difference(exact, decimal), number(1 / rounding.step)))
    if steps is None:
        return False
    cut_off = steps if (real_value(decimal) or 0) > 0 else -steps
    return bool(-0.5 <= cut_off < (1 if rounding.digits >= TRUNCATED_DIGITS else 0.5))


def _base_ten(tree: Tree) -> Tree:
    """Read each bare log, which is otherwise natural, as a common one."""
    operands = [_base_ten(part) if isinstance(part, tuple) else part for part in tree[1:]]
    if tree[0] == "log":
        return ("multiply", ("ln", *operands), reciprocal(("ln", number(10))))
    return (tree[0], *operands)


def _rename_dummy(answer: Tree, gold: Tree) -> Tree:
    """The constant of an integral and the integer in a family of angles may have any of their usual names."""
    expected, given = names_in(gold, "symbol"), names_in(answer, "symbol")
    old, new = given - expected, expected - given
    if gold[0] == "add" and {name.swapcase() for name in old} == new and all(name[0] in "cC" for name in old):
        return substitute(answer, {name: ("symbol", name.swapcase()) for name in old})
    if old | new == {"k", "n"} and len(expected) == len(given) == 1 and "pi" in names_in(gold, "constant"):
        return substitute(answer, {old.pop(): ("symbol", new.pop())})
    return answer
