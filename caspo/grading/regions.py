"""Sets of real numbers, whether written as intervals, as inequalities or in set-builder form."""

import re
from typing import NamedTuple

from caspo.grading.expressions import names_in, negative
from caspo.grading.notation import split, unbracket
from caspo.grading.quantities import Quantity, read_quantity
from caspo.grading.values import difference, real_value

ABOVE_ALL = Quantity(("constant", "infinity"))
BELOW_ALL = Quantity(negative(ABOVE_ALL.tree))
_VARIABLE = re.compile(r"(?:[A-Za-z]|\\(?!pi|infty)[a-z]+)(?:_\{?\w+\}?)?(?:\([a-z]\))?")
_REALS = re.compile(r"(?i)\\mathbb\{R\}|(?:all|any) real(?: number| value)?s?(?: [a-z])?")
_MAY_BE_REGION = re.compile(r"(?i)[<>≤≥≠∪]|\\setminus|\\mathbb\{R\}|real| U ")


class Span(NamedTuple):
    low: Quantity
    high: Quantity
    brackets: str


class Region(NamedTuple):
    spans: tuple[Span, ...]
    variable: str = ""


def span(low: Quantity, high: Quantity, brackets: str) -> Span:
    """Make a span, open at an infinite end however that was written."""
    opening = "(" if low == BELOW_ALL else brackets[0]
    return Span(low, high, opening + (")" if high == ABOVE_ALL else brackets[1]))


def read_region(text: str) -> Region | None:
    if not _MAY_BE_REGION.search(text):
        return None
    builder = re.fullmatch(r"\\\{ *[a-z] *(?:∈ *\\mathbb\{R\} *)?[|:]([^|]*)\\\}", text)
    pieces = split(builder[1] if builder else text, r"(?:, *)?\b(?:or|and)\b|[,;∪]| U ")
    parts = [_read_part(part) for part in pieces[::2]]
    regions = [part for part in parts if part]
    variables = {region.variable for region in regions} - {""}
    if len(regions) < len(parts) or len(variables) > 1:
        return None
    variable = variables.pop() if variables else ""
    spans = tuple(piece for region in regions for piece in region.spans)
    holes = [region.spans[0].high for region, part in zip(regions, pieces[::2], strict=True) if "≠" in part]
    if holes and len(parts) > 1:
        rest = [region.spans for region, part in zip(regions, pieces[::2], strict=True) if "≠" not in part]
        (whole, *others), *more = rest or [(span(BELOW_ALL, ABOVE_ALL, "()"),)]
        return None if others or more else _without(whole, holes, variable)
    if len(spans) == len(parts) == 2 and pieces[1].endswith((",", "and")) and variable:
        for lower, upper in (spans, spans[::-1]):
            if lower.high == ABOVE_ALL and upper.low == BELOW_ALL and _less(lower.low, upper.high):
                return Region((span(lower.low, upper.high, lower.brackets[0] + upper.brackets[1]),), variable)
    return Region(spans, variable)


def _less(left: Quantity, right: Quantity) -> bool:
    return bool((real_value(difference(left.tree, right.tree)) or 0) < 0)


def _read_part(text: str) -> Region | None:
    pieces = split(text, "[<>≤≥≠=∈]")
    sides, signs = pieces[::2], "".join(pieces[1::2])
    if not signs or (signs == "∈" and _VARIABLE.fullmatch(sides[0])):
        region = _read_set(sides[-1])
        return region and region._replace(variable=sides[0] if signs else "")
    if set(signs) <= {">", "≥"}:
        sides, signs = sides[::-1], signs[::-1].replace(">", "<").replace("≥", "≤")
    places = [place for place, side in enumerate(sides) if _VARIABLE.fullmatch(side)]
    if len(sides) == 3 and 1 in places and len(places) < 3:
        places = [1]
    if len(places) != 1 or len(sides) > 3:
        return None
    variable = sides.pop(places[0])
    bounds = [bound for side in sides if (bound := read_quantity(side))]
    if len(bounds) < len(sides) or (len(bounds) == 1 and names_in(bounds[0].tree, "symbol")):
        return None
    if signs == "=":
        return Region((Span(bounds[0], bounds[0], "[]"),), variable)
    if signs == "≠":
        return _without(span(BELOW_ALL, ABOVE_ALL, "()"), bounds, variable)
    if not set(signs) <= {"<", "≤"} or (len(signs) == 2 and places != [1]):
        return None
    if len(signs) == 1:
        bounds, signs = ([*bounds, ABOVE_ALL], signs + "<") if places[0] else ([BELOW_ALL, *bounds], "<" + signs)
    brackets = ("(" if signs[0] == "<" else "[") + (")" if signs[1] == "<" else "]")
    return Region((span(bounds[0], bounds[1], brackets),), variable)


def _read_set(text: str) -> Region | None:
    if _REALS.fullmatch(text):
        return Region((span(BELOW_ALL, ABOVE_ALL, "()"),))
    pieces = split(text, r"\\setminus|-(?= *\\\{)|\bexcept\b")
    if len(pieces) == 3:
        whole = _read_set(pieces[0])
        holes = _read_set(pieces[2] if pieces[2].startswith(r"\{") else rf"\{{{pieces[2]}\}}")
        if whole and holes and len(whole.spans) == 1:
            return _without(whole.spans[0], [hole.low for hole in holes.spans], "")
    if len(pieces) > 1 or not (inside := unbracket(text)):
        return None
    parts = split(inside[1], "[,;]")[::2]
    ends = [end for part in parts if (end := read_quantity(part))]
    if len(ends) < len(parts):
        return None
    if inside[0] == "{}":
        return Region(tuple(Span(end, end, "[]") for end in ends))
    return Region((span(ends[0], ends[1], inside[0]),)) if len(ends) == 2 else None


def _without(whole: Span, holes: list[Quantity], variable: str) -> Region | None:
    if not all(_less(whole.low, hole) and _less(hole, whole.high) for hole in holes) or len(holes) > 20:
        return None
    ends = [whole.low, *sorted(holes, key=lambda hole: sum(_less(other, hole) for other in holes)), whole.high]
    openings, closings = whole.brackets[0] + "(" * len(holes), ")" * len(holes) + whole.brackets[1]
    return Region(tuple(map(span, ends, ends[1:], map(str.__add__, openings, closings))), variable)
