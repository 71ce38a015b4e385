"""How an expression is written, as opposed to what it is worth."""

import re
from collections.abc import Iterator
from fractions import Fraction

from caspo.grading.expressions import Tree, names_in, number, reciprocal
from caspo.grading.values import close, real_value

LARGEST_ROOT = 100  # a radicand is tried for the powers of the numbers up to this
_ONE, _MINUS_ONE = number(1), number(-1)
_NOTATIONS = {
    "repeating": re.compile(r"\.\d* ?(?:\\(?:overline|bar|dot)|\(\d+\)|\.\.\.)"),
    "mixed": re.compile(r"\d *\\frac|\d +\d+ ?/"),
    "fraction": re.compile(r"\\frac|\d ?/ ?\d"),
    "scientific": re.compile(r"10 ?\^|\d[eE][-+]?\d"),
}


def notation_of(numeral: str) -> str:
    """A tree does not tell 2.75 from 2 3/4, so this reads the text."""
    return next((name for name, pattern in _NOTATIONS.items() if pattern.search(numeral)), "decimal")


def _is_leaf(tree: Tree) -> bool:
    return tree[0] in ("number", "symbol", "constant")


def _is_divisor(tree: Tree) -> bool:
    return tree[0] == "power" and tree[2] == _MINUS_ONE


def form_of(tree: Tree) -> Tree:
    """One tree for all orders and groupings of the same terms and factors. Nothing is worked out."""
    if _is_leaf(tree):
        return tree
    name, parts = tree[0], [form_of(part) for part in tree[1:]]
    if name == "power" and _is_divisor(parts[1]) and parts[1][1][0] == "number":
        return ("root", parts[0], parts[1][1])
    if name not in ("add", "multiply"):
        return (name, *parts)
    parts = [piece for part in parts for piece in (part[1:] if part[0] == name else [part])]
    if name == "multiply":
        signs = [_MINUS_ONE] * (parts.count(_MINUS_ONE) % 2)
        parts = [part for part in parts if part not in (_ONE, _MINUS_ONE)] + signs or [_ONE]
    return parts[0] if len(parts) == 1 else (name, *sorted(parts, key=str))


def parts_of(form: Tree) -> Iterator[Tree]:
    """The form and everything within it."""
    yield form
    for part in () if _is_leaf(form) else form[1:]:
        yield from parts_of(part)


def numbers_in(form: Tree) -> set[Fraction]:
    return {part[1] for part in parts_of(form) if part[0] == "number" and part != _MINUS_ONE}


def operations_in(form: Tree) -> set[str]:
    """Those beyond adding, subtracting, multiplying and dividing."""
    return {part[0] for part in parts_of(form) if not _is_leaf(part) and not _is_divisor(part)} - {"add", "multiply"}


def _factors(form: Tree) -> list[Tree]:
    return [factor for factor in (form[1:] if form[0] == "multiply" else [form]) if factor != _MINUS_ONE]


def _coefficient(form: Tree) -> tuple[list[Fraction], list[Fraction], list[Tree]]:
    """The numbers above the line of a product, those below it, and its other factors."""
    above, below, others = [], [], []
    for factor in _factors(form):
        divisors = _factors(factor[1]) if _is_divisor(factor) else []
        below += [divisor[1] for divisor in divisors if divisor[0] == "number"]
        others += [reciprocal(divisor) for divisor in divisors if divisor[0] != "number"]
        if factor[0] == "number":
            above.append(factor[1])
        elif not _is_divisor(factor):
            others.append(factor)
    return above, below, others


def _is_power_of_ten(form: Tree) -> bool:
    return form[:2] == ("power", number(10)) and all(factor[0] == "number" for factor in _factors(form[2]))


def is_numeral(form: Tree) -> bool:
    """Whether this only spells a number: 7, -0.5, 6/4 or 3 * 10^8, but not 84/7 or 2^3."""
    above, below, others = _coefficient(form)
    if len(above) > 1 or len(below) > 1 or len(others) > 1 or not all(map(_is_power_of_ten, others)):
        return False
    if not above or not below:
        return True
    return above[0].denominator == below[0].denominator == 1 and below[0] != 0 and above[0] % below[0] != 0


def _work_in(part: Tree) -> Iterator[str]:
    if part[0] == "add":
        kinds = [tuple(_coefficient(term)[2]) for term in part[1:]]
        if len(set(kinds)) < len(kinds) or number(0) in part[1:]:
            yield "like terms"
    elif part[0] == "multiply":
        above, below, others = _coefficient(part)
        bases = [factor[1] if factor[0] == "power" else factor for factor in others]
        letters = [base for base in bases if base[0] in ("symbol", "constant")]
        is_angle = below == [] and Fraction(1, 180) in above  # how a degree sign is read
        if (len(above) > 1 + is_angle) or len(below) > 1 or len(set(letters)) < len(letters):
            yield "calculation"
        elif above and below and (not below[0] or (above[0] / below[0]).denominator != below[0]):
            yield "common factor"
    elif not _is_leaf(part) and not _is_divisor(part) and not _is_power_of_ten(part):
        value = real_value(part)
        if isinstance(value, Fraction) or (
            value is not None and abs(value) < 1e15 and close(value, Fraction(round(value)))
        ):
            yield "calculation"
        elif part[0] == "root" and part[1][0] == part[2][0] == "number" and part[2][1] in (2, 3, 4):
            if any(part[1][1] % base ** part[2][1] == 0 for base in range(2, LARGEST_ROOT + 1)):
                yield "radical"
        elif part[0] not in ("power", "root") and not names_in(part, "symbol"):
            yield part[0]  # a function of numbers, such as cos 72°


def work_left(form: Tree) -> set[str]:
    """Name the kinds of simplification that could still be made."""
    return {kind for part in parts_of(form) for kind in _work_in(part)}


def count_factors(form: Tree) -> int:
    """Count the factors above the line, but for numbers: four in 2x(x + 1)(x - 1)^2, and one in x^2 - 1."""
    count = 0
    for factor in _factors(form):
        if factor[0] == "power" and factor[1][0] == "add" and factor[2][0] == "number":
            count += max(int(factor[2][1]), 0)
        elif factor[0] == "add" or (names_in(factor, "symbol") and not _is_divisor(factor)):
            count += 1
    return count


def has_brackets(form: Tree) -> bool:
    """Whether a sum is still to be multiplied out. The top of a fraction is not."""
    for part in parts_of(form):
        multiplied = [factor for factor in _factors(part) if not _is_divisor(factor)]
        if len(multiplied) > 1 and any(factor[0] == "add" for factor in multiplied):
            return True
        if part[0] == "power" and part[1][0] == "add" and not _is_divisor(part):
            return True
    return False
