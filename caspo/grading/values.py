"""Decide whether two expressions are equal by evaluating both at the same fixed points.

Rational arithmetic is exact and the rest has 100 digits. Work is limited by the size of the numbers, never by a clock,
so a verdict is the same on any machine and under any load.
"""

import math
import os
import threading
import zlib
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

import mpmath

from caspo.grading.expressions import Tree, names_in, negative, number, substitute

Value = Any  # a Fraction while it is exact, then an mpmath number

MAX_BITS = 40_000
MAX_FACTORIAL = 3_000
MAX_ARGUMENT = 20_000
_mp = mpmath.MPContext()
_mp.dps = 100
_NOISE = _mp.mpf(10) ** -80
_DISCRETE = {"floor", "ceil", "factorial", "double factorial", "binomial", "gcd", "lcm"}
_CONTINUOUS_SYMBOLS = {"x", "y", "z", "t", "theta"}

# mpmath changes its precision and fills its tables of constants as it works.
_lock = threading.Lock()
os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


class _Point(NamedTuple):
    """A rule that gives every symbol a value."""

    seed: int
    scale: int = 1
    signed: bool = False
    whole: bool = False
    real_only: bool = False

    def value_of(self, name: str) -> Fraction:
        noise = zlib.crc32(str(zlib.crc32(f"{name} {self.seed}".encode())).encode())
        if self.whole and name not in _CONTINUOUS_SYMBOLS:
            return Fraction(2 + noise % (9 * self.scale))
        sign = -1 if self.signed and (self.seed == 3 or noise & 1024) else 1
        return sign * Fraction(101 + noise % 887, 1009) * self.scale


def _inexact(value: Value) -> Value:
    return _mp.mpf(value.numerator) / value.denominator if isinstance(value, Fraction) else value


def _alike(*values: Value) -> list[Value]:
    return list(values) if all(isinstance(value, Fraction) for value in values) else [*map(_inexact, values)]


def _bits(value: Value) -> int:
    if isinstance(value, Fraction):
        return max(value.numerator.bit_length(), value.denominator.bit_length())
    return abs(_mp.mag(value)) + 1 if value and _mp.isfinite(value) else 0


def _bounded(value: Value) -> Value:
    if _bits(value) > MAX_BITS or value != value:
        raise OverflowError
    if isinstance(value, _mp.mpc) and abs(value.imag) <= _NOISE * abs(value.real):
        return value.real
    return value


def _whole(value: Value) -> int | None:
    if isinstance(value, Fraction):
        return value.numerator if value.denominator == 1 else None
    return int(_mp.nint(value.real)) if abs(value) < 1e60 and close(value, _mp.nint(value.real)) else None


def _add(left: Value, right: Value) -> Value:
    left, right = _alike(left, right)
    return Fraction(0) if close(left, -right) and _bits(left) else left + right


def _power(base: Value, exponent: Value) -> Value:
    whole = _whole(exponent)
    if whole is not None and base in (1, -1):
        return base ** (whole % 2)
    if abs(exponent) * max(_bits(base) - 1, 1) > MAX_BITS:
        raise OverflowError
    if whole is not None:
        return base**whole
    if isinstance(exponent, Fraction) and exponent.denominator in (3, 5, 7, 9) and not base.imag and base < 0:
        return (-1) ** (exponent.numerator % 2) * _power(-base, exponent)  # an odd root of a negative number is real
    return _inexact(base) ** _inexact(exponent)


def _counting(name: str, values: list[Value]) -> Fraction:
    wholes = [whole for value in values if (whole := _whole(value)) is not None]
    if len(wholes) < len(values):
        raise ValueError
    if name in ("gcd", "lcm"):
        if sum(whole.bit_length() for whole in wholes) > MAX_BITS:
            raise OverflowError
        return Fraction(getattr(math, name)(*wholes))
    if name == "binomial":
        if min(wholes[1], wholes[0] - wholes[1]) * wholes[0].bit_length() > MAX_BITS:
            raise OverflowError
        return Fraction(math.comb(*wholes))
    if not 0 <= wholes[0] <= MAX_FACTORIAL:
        raise OverflowError
    return Fraction(math.factorial(wholes[0]) if name == "factorial" else math.prod(range(wholes[0], 0, -2)))


def _apply(name: str, values: list[Value]) -> Value:
    first = values[0]
    if name in ("add", "multiply"):
        for value in values[1:]:
            first = _bounded(_add(first, value) if name == "add" else math.prod(_alike(first, value)))
        return first
    if name in ("power", "root"):
        return _power(first, values[1] if name == "power" else 1 / values[1])
    if name == "abs":
        return abs(first)
    if name in ("max", "min"):
        return (max if name == "max" else min)(_alike(*values))
    if name in ("floor", "ceil"):
        if isinstance(first, Fraction):
            return Fraction(getattr(math, name)(first))
        return Fraction(_whole(first) or int(getattr(_mp, name)(first)))
    if name in _DISCRETE:
        return _counting(name, values)
    if name == "apply":  # an unknown function: any that obeys no identity will do
        return _mp.atan(sum(place * _inexact(value) for place, value in enumerate(values, 1))) + _inexact(first)
    if name in ("ln", "log"):
        return _mp.ln(_inexact(first))
    if abs(first) > MAX_ARGUMENT:
        raise OverflowError
    result = getattr(_mp, name.replace("arc", "a"))(_inexact(first))
    if name != "exp" and abs(first) > 1 and abs(result) < _NOISE:
        return Fraction(0)  # sin(pi) is zero, not a rounding error
    return result


def _evaluate(tree: Tree, point: _Point) -> Value:
    if tree[0] == "number":
        return tree[1]
    if tree[0] == "symbol":
        return point.value_of(tree[1])
    if tree[0] == "constant":
        return +{"pi": _mp.pi, "e": _mp.e, "i": _mp.j, "infinity": _mp.inf}[tree[1]]
    operands = [_evaluate(part, point) for part in tree[1:]]
    result = _bounded(_apply(tree[0], operands))
    if point.real_only and result.imag and not any(operand.imag for operand in operands):
        raise ValueError
    return result


@lru_cache(maxsize=4096)
def _value_at(tree: Tree, point: _Point) -> Value | None:
    with _lock:
        try:
            return _evaluate(tree, point)
        except (ArithmeticError, ValueError, TypeError):  # too large, undefined, or complex where order is needed
            return None


def real_value(tree: Tree) -> Value | None:
    """Return the value of an expression without symbols, if it is real and small enough to compute."""
    value = None if names_in(tree, "symbol") else _value_at(tree, _Point(0))
    return None if value is None or value.imag else value


def difference(left: Tree, right: Tree) -> Tree:
    return ("add", left, negative(right))


def close(left: Value, right: Value) -> bool:
    """Equal, but for the rounding of our own arithmetic."""
    left, right = _alike(left, right)
    if left == right or isinstance(left, Fraction):
        return left == right
    return bool(abs(left - right) < _NOISE * min(abs(left), abs(right)))


def _samples(left: Tree, right: Tree) -> Iterator[tuple[Value, Value]]:
    """Yield the two values at each test point where both exist."""
    both = ("add", left, right)
    operations = names_in(both, "operation")
    if not names_in(both, "symbol"):
        points = [_Point(0)]
    elif operations & _DISCRETE or _alternates(both):
        # Such formulas are about whole numbers, and wrong ones often hold for most remainders.
        points = [_Point(seed, (1, 2, 5, 20)[seed % 4], signed=seed > 40, whole=True) for seed in range(48)]
    else:
        # The root of a product is the product of the roots wherever they are real, but ln|x| is not ln x.
        real_only = "abs" not in operations
        points = [_Point(0), _Point(1, 3), _Point(2, 40)]
        points += [_Point(seed, scale, True, False, real_only) for seed, scale in enumerate((3, 1, 7, 40, 2, 500), 3)]
    for point in points:
        first, second = _value_at(left, point), _value_at(right, point)
        if first is not None and second is not None:
            yield first, second


def _alternates(tree: Tree) -> bool:
    if tree[0] == "power" and names_in(tree[2], "symbol") and (real_value(tree[1]) or 0) < 0:
        return True
    return any(isinstance(part, tuple) and _alternates(part) for part in tree[1:])


def equal(left: Tree, right: Tree) -> bool:
    """Whether two expressions are the same number or the same function of their symbols."""
    if left == right:
        return True
    agreed = 0
    for first, second in _samples(left, right):
        if not close(first, second):
            return False
        agreed += 1
    if agreed >= (3 if names_in(("add", left, right), "symbol") else 1):
        return True
    # Too large to compute, as a tower of powers is: equal if built alike from equal parts.
    if left[0] != right[0] or len(left) != len(right) or not isinstance(left[1], tuple):
        return False
    if left[0] in ("add", "multiply"):
        return all(map(equal, sorted(left[1:], key=str), sorted(right[1:], key=str)))
    return all(map(equal, left[1:], right[1:]))


def constant_ratio(left: Tree, right: Tree) -> Value | None:
    """Return c if left is c times right everywhere, for a real c other than zero."""
    ratios = []
    for pair in _samples(left, right):
        first, second = _alike(*pair)
        if bool(first) != bool(second):
            return None
        if first:
            ratios.append(first / second)
    if (
        len(ratios) < (3 if names_in(("add", left, right), "symbol") else 1)
        or ratios[0].imag
        or not all(close(ratio, ratios[0]) for ratio in ratios)
    ):
        return None
    return ratios[0]


def solves(equation: Tree, symbol: str, solution: Tree) -> bool:
    """Whether `equation = 0` is linear in a symbol, and so has this solution and no other."""
    at = [substitute(equation, {symbol: number(value)}) for value in (1, 2, 3)]
    slope = difference(at[1], at[0])
    if equal(at[0], at[1]) or not equal(slope, difference(at[2], at[1])):
        return False
    # In xy = 0 or xy = x^2 the slope and the intercept vanish together, which gives more solutions.
    if all(constant_ratio(term, number(1)) is None for term in (slope, difference(at[0], slope))):
        return False
    return equal(substitute(equation, {symbol: solution}), number(0))
