"""Read a normalised answer into what it states: a value, a list, an interval, an equation and so on."""

import re
from dataclasses import dataclass
from functools import lru_cache

from caspo.grading.expressions import Tree, names_in, parse, reciprocal
from caspo.grading.notation import UPRIGHT, join_thousands, split, trim, unbracket
from caspo.grading.quantities import Quantity, read_quantity, same_quantity
from caspo.grading.regions import Region, read_region
from caspo.grading.shorthand import MAX_ITEMS, fill_in, sign_variants, write_permutations
from caspo.grading.units import split_unit
from caspo.grading.values import difference, equal, real_value
from caspo.grading.words import CHANGES_MEANING, NEGATIONS, spelled_number

MAX_DEPTH = 10


@dataclass(frozen=True)
class Group:
    """A list (no brackets), set ("{}"), tuple or interval (its two brackets), "ratio", or "matrix" of rows.

    A chain such as b < a < c has its signs in place of brackets.
    """

    brackets: str
    items: tuple["Answer", ...]


@dataclass(frozen=True)
class Named:
    """A value with its name, as in x = 5, f(n) = 2n or "maximum: 3"."""

    name: str
    value: "Answer"
    arguments: tuple[str, ...] = ()


@dataclass(frozen=True)
class Relation:
    """The statement `tree sign 0`, with a sign of =, <, ≤ or ≠."""

    sign: str
    tree: Tree
    value: Quantity | None = None  # the 7 of a + b = 7, which may be all that was asked for


@dataclass(frozen=True)
class Clock:
    hour: int
    minute: int
    half: str  # "a", "p" or unknown


@dataclass(frozen=True)
class Numeral:
    digits: str
    base: int


@dataclass(frozen=True)
class Approximated:
    exact: "Answer"
    rounded: "Answer"


Answer = Quantity | Region | Group | Named | Relation | Clock | Numeral | Approximated | str

_LIST = r"(?:[,;]|\\\\) *(?:(?:and|or)\b)?|\b(?:and|or)\b"
_DOMAIN = r"(?:(?:positive|non-?negative|real|rational|natural|arbitrary|integers?|numbers?|reals|constants?)\b *)"
_SYMBOLS = r"[A-Za-z](?:_\S+)?\b(?: ?, ?[A-Za-z]\b)*"
_MEMBER = rf"{_SYMBOLS} *∈ *(?:\\mathbb\{{[A-Z]\}}|[RZNQ]\b)(?:[_^](?:\{{[^{{}}]*\}}|\S))*"
_QUALIFIER = re.compile(
    rf"(?<=\S)(?:,? +\(?(?:for (?:all|every|any|some|each) +(?:{_MEMBER}|{_DOMAIN}+(?:{_SYMBOLS})?|{_SYMBOLS})"
    rf"|(?:where|with|for) +(?:{_MEMBER}|{_SYMBOLS} +(?:is|are) +(?:an? |any |some )?{_DOMAIN}+))"
    r"|,? +for (?:all )?[nk] ?≥ ?[01]"
    rf"|(?:, *| *\(){_MEMBER})\)?(?= *(?:$|[,;]|and\b|or\b))"
)
_PREAMBLE = re.compile(
    r"(?i)^(?:(?:approximately|approx\.?|about|exactly|only|≈|=) *|[A-J]\) +|\([A-J]\) +(?=-?\d)"
    rf"|(?:for )?(?:all|any) +{_DOMAIN}*(?=[a-z] ?[<>≤≥])"
    r"|(?-i:[A-Z]) ?(?=\([^()]*,[^()]*\)$))+"
)
_REMARK = re.compile(r"(?<=[\d}a-z]) +\( *([A-Za-z]{4}[A-Za-z ]*)\)$|(?<=[a-z]{3}) +\([A-Z]\)$")
_LABEL = re.compile(r"((?=[A-Za-z ]*[A-Za-z]{3})[A-Za-z][A-Za-z ]*?(?:\d ?(?=:))?) *(?::|\bis\b|\bare\b) *(.+)")
_NAME = re.compile(
    r"(?:(?:m ?)?∠ *[\w {}]+|(?:\\Delta *)?(?:[A-Za-z]|[A-Z]{2,4}"
    r"|\\(?!pi|infty|sqrt|sin|cos|tan|l[no])[A-Za-z]+(?:\{\w+\})?"
    r"|(?=[A-Za-z ]*[A-Za-z]{3})[A-Za-z ]+)(?: ?_ ?(?:\{[^{}]*\}|\\?\w+))?'*(?:\^\{-1\}|\^\{?\*\}?)?)"
    r"(?: ?\(([^()+-]*)\))?"
)
_SEGMENTS = re.compile(r"\|[A-Z]{2}\||[A-Z]{2}(?: ?[:/] ?[A-Z]{2})+|\\frac\{[A-Z] ?[A-Z]\}\{[A-Z] ?[A-Z]\}")
_CLOCK = re.compile(r"(?i)([01]?\d|2[0-4])(?: ?: ?([0-5]\d))? *(?:([ap])\.? ?m\.?)?")
_NUMERAL = re.compile(
    r"\(?(\d[\dA-F]*(?:\.\d+)?|[A-F]+\d[\dA-F]*)\)? *(?:_ ?\{? ?|\(?(?:in )?base )(\d+|[a-z]+) ?[})]?"
)
_PART = re.compile(r"\(?([1-9a-e]|i+)\) +(.+)")
_MATRIX = re.compile(
    r"([^=(\[&]*?) *[(\[]? *\\begin\{(?:[pbB]?matrix|smallmatrix|array\} ?\{[lcr| ]*)\}(.*?)\\end\{\w+\} *[)\]]?"
)
# A telephone number, a score or a range such as 10-12: its hyphens do not subtract.
_CODE = re.compile(r"\+?(?:\d+[- ])?(?:\(\d+\)[- ]?)?\d+(?:\.\d+)?(?:-\d+(?:\.\d+)?)+")
_NOTHING = re.compile(r"(?i)\\emptyset|(?:there (?:is|are) )?no (?:real )?(?:solution|root)s?|(?:the )?empty set|none")


@lru_cache(maxsize=4096)
def read_answer(text: str) -> Answer:
    # Beside an inequality, "x is an integer" changes the answer.
    keeps_domain = re.search("[<>≤≥]", text) and re.search(r"[xyt] *∈ *(?:\\mathbb\{)?[ZN]", text)
    return _read(join_thousands(text if keeps_domain else _QUALIFIER.sub("", text)), 0)


def _read(text: str, depth: int) -> Answer:
    text = _PREAMBLE.sub("", trim(text))
    if depth > MAX_DEPTH or not text:
        return text
    for reader in (_fixed_form, _region, _list, _statement, _signs, _bracketed, _ratio):
        if (answer := reader(text, depth + 1)) is not None:
            return answer
    if _is_code(text):
        return text
    remark = _REMARK.search(text)
    if remark and CHANGES_MEANING.isdisjoint((remark[1] or "").lower().split()):
        return read_quantity(text[: remark.start()]) or text
    return read_quantity(text) or text


def _is_code(text: str) -> bool:
    if not _CODE.match(text):
        return False
    amount, unit = split_unit(text)
    return bool(_CODE.fullmatch(amount)) and not unit.doubtful


def _read_all(parts: list[str], depth: int) -> tuple[Answer, ...]:
    return tuple(_read(part, depth) for part in parts)


def _fixed_form(text: str, depth: int) -> Answer | None:
    text = text.replace(UPRIGHT, "")
    if _NOTHING.fullmatch(text):
        return Group("{}", ())
    if (match := _CLOCK.fullmatch(text)) and (match[2] or match[3]):
        return Clock(int(match[1]), int(match[2] or 0), (match[3] or "").lower())
    if (match := _NUMERAL.fullmatch(text)) and (
        base := int(match[2]) if match[2].isdigit() else spelled_number(match[2])
    ):
        return Numeral(match[1], base)
    if (match := _MATRIX.fullmatch(text)) and r"\begin" not in match[2] and parse(f"{match[1]}(1)"):
        rows = [row.split("&") for row in re.split(r"\\\\(?:\[\w+\])?|\\(?=[-\d])", match[2]) if row.strip()]
        if match[1]:
            rows = [[f"{match[1]}({cell})" for cell in row] for row in rows]
        return Group("matrix", tuple(Group("()", _read_all(row, depth)) for row in rows))
    return None


def _region(text: str, depth: int) -> Answer | None:
    return read_region(text)


def _list(text: str, depth: int) -> Answer | None:
    if system := re.fullmatch(r"\\begin\{cases\}([^&]*)\\end\{cases\}", text):
        text = system[1]
    pieces = split(write_permutations(text), _LIST)
    parts = fill_in([part for part in pieces[::2] if part])
    if not 1 < len(parts) <= MAX_ITEMS:
        return None
    if len(numbered := [match for part in parts if (match := _PART.fullmatch(part))]) == len(parts):
        return Group("()", _read_all([match[2] for match in sorted(numbered, key=lambda match: match[1])], depth))
    items = _read_all(parts, depth)
    names = [item.name for item in items if isinstance(item, Named)]
    width = len(set(names))
    if len(names) == len(items) > width > 1 and names == names[:width] * (len(names) // width):
        # x = 1, y = 2 or x = 3, y = 4 is two solutions.
        return Group("", tuple(Group("", items[at : at + width]) for at in range(0, len(items), width)))
    flat: list[Answer] = []
    for item in items:
        flat += item.items if isinstance(item, Group) and not item.brackets else [item]
    return Group("{}" if any(separator.endswith("or") for separator in pieces[1::2]) else "", tuple(flat))


def _statement(text: str, depth: int) -> Answer | None:
    pieces = split(text, "[=≈<>≤≥≠∈]")
    sides, signs = pieces[::2], pieces[1::2]
    if not signs:
        label = _LABEL.fullmatch(text.replace(UPRIGHT, ""))
        if not label or not (NEGATIONS | {"if", "maybe"}).isdisjoint(label[1].lower().split()):
            return None
        value = _read(label[2], depth)
        return None if isinstance(value, str) else Named(label[1].lower().strip(), value)
    if "±" in sides[0]:
        return None
    if set(signs) <= {"=", "≈", "∈"} and all(sides):
        return _equality(sides, signs, depth) or text
    if len(signs) > 1 and set(signs) <= {"<", "≤"}:
        return Group("".join(signs), _read_all(sides, depth))
    if len(signs) > 1 and set(signs) <= {">", "≥"}:
        return Group("".join(signs[::-1]).replace(">", "<").replace("≥", "≤"), _read_all(sides[::-1], depth))
    left, right = parse(sides[0]), parse(sides[-1])
    if len(signs) > 1 or not left or not right:
        return text
    if signs[0] in ">≥":
        return Relation("<" if signs[0] == ">" else "≤", difference(right, left))
    return Relation(signs[0], difference(left, right))


def _equality(sides: list[str], signs: list[str], depth: int) -> Answer | None:
    value = _read(sides[-1], depth)
    before = sides[-2].replace(UPRIGHT, "")
    if not _NAME.fullmatch(before) and _is_constant(previous := read_quantity(before)) and previous:
        if signs[-1] == "≈":
            if not _is_near(previous, value):
                return None
            value = Approximated(previous, value)
        elif isinstance(value, Quantity) and _is_constant(value):
            if not (same_quantity(previous, value) or same_quantity(value, previous)):
                return None
            value = previous if value.rounding else value
        elif len(sides) == 2 and _NAME.fullmatch(sides[1]):
            return _named(sides[1], previous)
        if len(sides) == 2 and (isinstance(value, Approximated) or _is_constant(value)):
            return value
    name = sides[0].replace(UPRIGHT, "").strip()
    if (inside := unbracket(name)) and "," in inside[1] and isinstance(value, Group):
        names = split(inside[1], ",")[::2]  # (x, y) = (1, 2)
        if value.brackets == "()" and len(names) == len(value.items):
            return Group("()", tuple(map(_named, names, value.items)))
        return value
    left, right = parse(name), value.product or value.tree if isinstance(value, Quantity) else None
    recurs = left and right and left[0] == "symbol" and left[1] in names_in(right, "symbol")
    if len(sides) > 2 and all(re.fullmatch("[a-z]", side) for side in sides[:-1]):
        return Group("", tuple(Named(side, value) for side in sides[:-1]))  # x = y = 1
    if (_NAME.fullmatch(name) or _SEGMENTS.fullmatch(name)) and not recurs:
        return _named(name, value)
    if len(sides) > 2 or not left:
        # A calculation ends in its result, but x/2 = y/3 = z is a line.
        last_step = parse(before)
        is_result = _is_constant(value) and not (last_step and names_in(last_step, "symbol"))
        return value if is_result or (left and right and equal(left, right)) else None
    if not right or not isinstance(value, Quantity):
        return None
    # 2x = 10 and x^2 + y^2 = 13 are equations, whereas a + b = 7 may just name its value.
    is_term = re.fullmatch(r"[a-z]\^\{?\d\}?", name) or not re.search(r"(?<![_(\d])(?<!_\{|\(-)\d", name)
    names_value = is_term and not names_in(right, "symbol")
    return Relation("=", difference(left, right), value if names_value or not names_in(left, "symbol") else None)


def _is_constant(answer: Answer | None) -> bool:
    return isinstance(answer, Quantity) and real_value(answer.tree) is not None


def _is_near(exact: Quantity, rounded: Answer) -> bool:
    if not isinstance(rounded, Quantity) or not _is_constant(rounded):
        return False
    ratio = real_value(("multiply", rounded.tree, reciprocal(exact.tree)))
    return exact.unit != rounded.unit or bool(0.8 < (ratio or 0) < 1.25)


def _named(name: str, value: Answer) -> Answer:
    if isinstance(value, Group) and not value.brackets:
        return Group("", tuple(_named(name, item) for item in value.items))
    name = re.sub(r"[ {}\\]", "", name)
    if call := re.fullmatch(r"(.+)\(([a-z](?:,[a-z])*)\)", name):
        return Named(call[1], value, tuple(call[2].split(",")))
    return Named(name, value)


def _signs(text: str, depth: int) -> Answer | None:
    if not re.search("[±∓]", text) or ((inside := unbracket(text)) and inside[0] == "{}"):
        return None
    variants = sign_variants(text)
    return Group("", _read_all(variants, depth)) if variants else text


def _bracketed(text: str, depth: int) -> Answer | None:
    if not (inside := unbracket(text)):
        return None
    brackets, contents = inside
    parts = split(contents, "[,;]")[::2]
    if brackets == "{}":
        inner = _read(contents, depth) if contents else Group("", ())
        if isinstance(inner, Group) and not inner.brackets:
            return Group("{}", inner.items)
        return Group("{}", (inner,)) if text.startswith("\\") else inner
    if 1 < len(parts) <= MAX_ITEMS:
        items = _read_all(parts, depth)
        rows = [Group("()", item.items) for item in items if isinstance(item, Group) and item.brackets == "[]"]
        if brackets == "[]" and len(rows) == len(items):
            return Group("matrix", tuple(rows))
        return Group("()" if brackets == "⟨⟩" else brackets, items)
    return None


def _ratio(text: str, depth: int) -> Answer | None:
    terms = split(text, ":")[::2]
    items = _read_all(terms, depth) if len(terms) > 1 else ()
    return Group("ratio", items) if items and all(isinstance(item, Quantity) for item in items) else None
