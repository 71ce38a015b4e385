"""Read one normalised expression into a tree, in a single pass and without computing anything."""

import re
from fractions import Fraction
from typing import Any

from caspo.grading.notation import GREEK, UPRIGHT, closing_brace

# ("number", Fraction), ("symbol", name), ("constant", name), or an operation and its operands.
Tree = tuple[Any, ...]

MAX_DEPTH = 40
_TRIGONOMETRIC = {"sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh"}
FUNCTIONS = _TRIGONOMETRIC | {f"arc{name}" for name in _TRIGONOMETRIC} | {"ln", "log", "lg", "exp"}
FUNCTIONS |= {"abs", "floor", "ceil", "max", "min", "gcd", "lcm"}
_LETTERS = {*GREEK.values(), "hbar", "ell"}
_ACCENTS = {"dot", "ddot", "hat", "bar", "vec", "tilde", "overline", "mathcal"}
_FENCES = {"(": (")", ""), "[": ("]", ""), "{": ("}", ""), "|": ("|", "abs"), "⌊": ("⌋", "floor"), "⌈": ("⌉", "ceil")}
_REPEATING = re.compile(
    r"(\d*)\.(\d*?)(?: ?\\(?:overline|bar|dot) ?(?:\{(\d+)\}|(\d))|\((\d+)\)|(\d{1,6}?)\6{2,} ?\.\.\.)"
)
_MIXED = re.compile(r"(\d+)(?: *\\frac ?(?:\{ ?(\d+) ?\}|(\d)) ?(?:\{ ?(\d+) ?\}|(\d))| +(\d+) ?/ ?(\d+)(?![\d.]))")
_DECIMAL = re.compile(r"(\d+(?:\.(?!\.)\d*)?|\.\d+)(?:[eE]([+-]?\d+))?")
_COMMAND = re.compile(r"\\([A-Za-z]+)")
_STARTS_FACTOR = re.compile(r"[A-Za-z\d(\[{⌊⌈\\]|\.[\d.]")


class Unreadable(Exception):
    """The text is not an expression that this reader knows."""


def number(value: int | Fraction) -> Tree:
    return ("number", Fraction(value))


def negative(tree: Tree) -> Tree:
    return ("multiply", number(-1), tree)


def reciprocal(tree: Tree) -> Tree:
    return ("power", tree, number(-1))


def names_in(tree: Tree, kind: str) -> set[str]:
    """Collect the names of a tree's symbols or constants, or with kind "operation" of its operations."""
    if tree[0] in ("number", "symbol", "constant"):
        return {tree[1]} if tree[0] == kind else set()
    own = {tree[0]} if kind == "operation" else set()
    return own.union(*(names_in(part, kind) for part in tree[1:]))


def substitute(tree: Tree, replacements: dict[str, Tree]) -> Tree:
    if tree[0] in ("number", "symbol", "constant"):
        return replacements.get(tree[1], tree) if tree[0] == "symbol" else tree
    return (tree[0], *(substitute(part, replacements) for part in tree[1:]))


def parse(text: str) -> Tree | None:
    """Return the tree of an expression, or None if any part of the text is something else."""
    parser = _Parser(text.replace(UPRIGHT, " "))
    try:
        tree = parser.sum()
        return None if parser.peek() else tree
    except Unreadable:
        return None


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.depth = 0
        self.fence = ""

    def peek(self) -> str:
        while self.text.startswith(" ", self.at):
            self.at += 1
        return self.text[self.at : self.at + 1]

    def take(self, sign: str) -> bool:
        found = bool(self.peek()) and self.text.startswith(sign, self.at)
        self.at += len(sign) * found
        return found

    def ahead(self, pattern: re.Pattern[str] | str) -> re.Match[str] | None:
        self.peek()
        return re.compile(pattern).match(self.text, self.at)

    def consume(self, pattern: re.Pattern[str] | str) -> re.Match[str] | None:
        if match := self.ahead(pattern):
            self.at = match.end()
        return match

    def sum(self) -> Tree:
        terms = [self.product()]
        while self.peek() in ("+", "-"):
            terms.append(self.product())
        return terms[0] if len(terms) == 1 else ("add", *terms)

    def product(self) -> Tree:
        factors = [self.signed()]
        while True:
            if self.take("*"):
                factors.append(self.signed())
            elif self.take("/"):
                divisor = [self.signed()]
                while self.text[self.at - 1 : self.at + 1].isalpha() and self.at < len(self.text):
                    divisor.append(self.power())  # t/RC divides by both letters
                factors.append(reciprocal(("multiply", *divisor)))
            elif self.starts_factor():
                if self.ahead(_DECIMAL) and factors[-1][0] == "number" and self.text[: self.at].rstrip()[-1].isdigit():
                    raise Unreadable  # "2 3" is not six
                factors.append(self.power())
            else:
                return factors[0] if len(factors) == 1 else ("multiply", *factors)

    def starts_factor(self) -> bool:
        return bool(self.ahead(_STARTS_FACTOR)) or (self.peek() == "|" and self.fence != "|")

    def signed(self) -> Tree:
        signs = self.consume(r"[-+ ]+")
        tree = self.power()
        return negative(tree) if signs and signs[0].count("-") % 2 else tree

    def power(self) -> Tree:
        outer = self.depth
        tree = self.atom()
        while sign := self.consume(r"!!?|[\^°%]"):
            self.descend()
            if sign[0] == "^":
                tree = ("power", tree, self.exponent())
            elif sign[0] == "°":
                tree = ("multiply", tree, ("constant", "pi"), number(Fraction(1, 180)))
            elif sign[0] == "%":
                tree = ("multiply", tree, number(Fraction(1, 100)))
            else:
                tree = ("factorial" if sign[0] == "!" else "double factorial", tree)
        self.depth = outer
        return tree

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise Unreadable

    def exponent(self) -> Tree:
        self.descend()
        minus = self.take("-")
        tree = self.plain()
        if self.take("^"):
            tree = ("power", tree, self.exponent())
        return negative(tree) if minus else tree

    def plain(self) -> Tree:
        """Read the operand of a power or root. Unlike TeX, take all the digits of 2^10, as its writer meant."""
        digits = self.consume(r"\d+(?:\.\d+)?")
        return number(Fraction(digits[0])) if digits else self.atom()

    def argument(self) -> Tree:
        digit = self.consume(r"\d")
        return number(int(digit[0])) if digit else self.atom()

    def fenced(self) -> list[Tree]:
        opening, outer = self.peek(), self.fence
        self.at += 1
        self.fence = opening
        parts = [self.sum()]
        while self.take(","):
            parts.append(self.sum())
        self.fence = outer
        if not self.take(_FENCES[opening][0]):
            raise Unreadable
        return parts

    def atom(self) -> Tree:
        self.descend()
        sign = self.peek()
        if sign in _FENCES:
            tree, *others = self.fenced()
            if others:
                raise Unreadable
            tree = (_FENCES[sign][1], tree) if _FENCES[sign][1] else tree
        elif self.take("..."):
            tree = ("symbol", "...")
        elif command := self.consume(_COMMAND):
            tree = self.command(command[1])
        elif self.consume("[A-Za-z]"):
            tree = self.symbol(sign)
        else:
            tree = self.numeral()
        self.depth -= 1
        return tree

    def numeral(self) -> Tree:
        if match := self.consume(_REPEATING):
            whole, fixed, period = match[1], match[2], match[3] or match[4] or match[5] or match[6]
            return number((int(whole + fixed or 0) + Fraction(int(period), 10 ** len(period) - 1)) / 10 ** len(fixed))
        if match := self.ahead(_MIXED):
            units, top, bottom = (int(digits) for digits in match.groups() if digits)
            if top < bottom:
                self.at = match.end()
                return number(units + Fraction(top, bottom))
        if not (match := self.consume(_DECIMAL)):
            raise Unreadable
        mantissa = number(Fraction(match[1]))
        return ("multiply", mantissa, ("power", number(10), number(int(match[2])))) if match[2] else mantissa

    def label(self) -> str:
        """Read a subscript or an accent's letter as part of a name."""
        if self.peek() == "{" and (end := closing_brace(self.text, self.at)) is not None:
            text, self.at = self.text[self.at + 1 : end], end + 1
            return re.sub(r"[ {}\\]", "", text)
        if match := self.consume(r"\\?((?<=\\)[A-Za-z]+|\d+|[A-Za-z])"):
            return match[1]
        raise Unreadable

    def symbol(self, name: str) -> Tree:
        if self.take("_"):
            name += "_" + self.label()
        while self.take("'"):
            name += "'"
        if name in ("e", "i", "pi"):
            return ("constant", name)
        if name in ("f", "f'") and self.peek() == "(":
            return ("apply", ("symbol", f"{name}()"), *self.fenced())
        if name != "x" and (point := self.consume(r"\((\d+)\)")):
            name += point[0]  # I(0) is a value of I, not zero
        return ("symbol", name)

    def command(self, name: str) -> Tree:
        if name == "frac":
            return ("multiply", self.argument(), reciprocal(self.argument()))
        if name == "binom":
            return ("binomial", self.argument(), self.argument())
        if name == "sqrt":
            index = self.atom() if self.peek() == "[" else number(2)
            return ("root", self.plain(), index)
        if name == "infty":
            return ("constant", "infinity")
        if name in _LETTERS:
            return self.symbol(name)
        if name in _ACCENTS:
            return self.symbol(f"{name} {self.label()}")
        if name in FUNCTIONS:
            return self.function(name)
        raise Unreadable

    def function(self, name: str) -> Tree:
        base = self.plain() if name == "log" and self.take("_") else number(10) if name == "lg" else None
        exponent = self.exponent() if self.take("^") else None
        if exponent == negative(number(1)) and name in _TRIGONOMETRIC:
            name, exponent = f"arc{name}", None
        if self.peek() in ("(", "{"):
            operands = self.fenced()
        else:
            factors = [self.signed()]
            while self.ahead(r"[A-Za-z]|\\") and not ((word := self.ahead(_COMMAND)) and word[1] in FUNCTIONS):
                factors.append(self.power())
            operands = [("multiply", *factors)]
        if len(operands) > 1 and name not in ("max", "min", "gcd", "lcm"):
            raise Unreadable
        tree: Tree = ("multiply", ("ln", *operands), reciprocal(("ln", base))) if base else (name, *operands)
        return ("power", tree, exponent) if exponent else tree
