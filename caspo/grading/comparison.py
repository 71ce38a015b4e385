"""Compare two mathematical answers by what they state."""

import re
from collections.abc import Callable, Sequence

from caspo.grading.answers import Answer, Approximated, Clock, Group, Named, Numeral, Relation, read_answer
from caspo.grading.calculus import closed_form, needs_algebra
from caspo.grading.expressions import names_in, number, reciprocal, substitute
from caspo.grading.extraction import values_of_sentence
from caspo.grading.labels import choice_letter
from caspo.grading.notation import GREEK, UPRIGHT, normalise
from caspo.grading.quantities import Quantity, same_quantity
from caspo.grading.regions import Region, Span, span
from caspo.grading.values import constant_ratio, difference, equal, solves
from caspo.grading.words import same_words

_COMMA_NUMBER = re.compile(r"[1-9]\d{0,2}(?:,[1-9]\d\d)+")
_MONEY = re.compile(r"^(\\\$|€) ?(\d[\d,.]*)$")


def same_mathematics(gold: str, answer: str) -> bool:
    gold, answer = (normalise(_MONEY.sub(_spell_money, text)) for text in (gold, answer))
    if not gold or not answer:
        return False
    if gold.replace(" - ", "-") == answer.replace(" - ", "-"):
        return True
    if letter := re.fullmatch(r"\(? *([A-J]) *\)?|\(([A-J])\) .*|\(([a-e])\)", gold.replace(UPRIGHT, "")):
        expected, given = (letter[1] or letter[2] or letter[3]).upper(), choice_letter(answer)
        if given and (given in answer or expected in "ABCD" or "(" in answer):  # a bare e or i is a number
            return given == expected
    expected_answer, given_answer = read_answer(gold), read_answer(answer)
    if _same(expected_answer, given_answer):
        return True
    # 100,200 is one number or two, and the other side tells which.
    if _COMMA_NUMBER.fullmatch(gold) and isinstance(given_answer, Group):
        return _same(read_answer(gold.replace(",", ", ")), given_answer)
    if _COMMA_NUMBER.fullmatch(answer) and isinstance(expected_answer, Group):
        return _same(expected_answer, read_answer(answer.replace(",", ", ")))
    if _is_prose(expected_answer) and _is_prose(given_answer) and same_words(gold, answer):
        return True
    if needs_algebra(gold) or needs_algebra(answer):
        return _same(_worked_out(expected_answer), _worked_out(given_answer))
    if _is_prose(expected_answer) and _is_prose(given_answer):
        return False
    if _is_prose(expected_answer) and (values := values_of_sentence(gold)):
        return _same(read_answer(", ".join(values)), given_answer)
    if _is_prose(given_answer) and len(values := values_of_sentence(answer)) == 1:
        return _same(expected_answer, read_answer(values[0]))
    return False


def _worked_out(answer: Answer) -> Answer:
    if isinstance(answer, Named):
        return Named(answer.name, _worked_out(answer.value), answer.arguments)
    result = closed_form(answer.replace(UPRIGHT, "")) if isinstance(answer, str) and needs_algebra(answer) else None
    return read_answer(normalise(result)) if result else answer


def _spell_money(match: re.Match[str]) -> str:
    return f"{match[2]} {'euros' if match[1] == '€' else 'dollars'}"


def _is_prose(answer: Answer) -> bool:
    return isinstance(answer, str) or (isinstance(answer, Group) and any(map(_is_prose, answer.items)))


def _same(gold: Answer, answer: Answer) -> bool:
    match gold, answer:
        case Quantity(), Quantity():
            return same_quantity(gold, answer)
        case str(), str():
            return _unspaced(gold) == _unspaced(answer) or same_words(gold, answer)
        case _, Approximated():
            return _same(gold, answer.exact) or (_same(gold, answer.rounded) and _is_rounded(gold, answer))
        case Approximated(), _:
            return _same(gold.exact, answer) or _same(_as_written(gold.rounded), answer)
        case (Region(), _) | (_, Region()):
            return _same_region(_as_region(gold), _as_region(answer))
        case (Relation(), _) | (_, Relation()):
            return _same_relation(gold, answer)
        case Named(), Named() if _same_name(gold, answer):
            return _same(gold.value, _with_arguments(answer, gold.arguments))
        case Named(name, Quantity() as value), Named():  # y = 2x, solved for x
            return _same_relation(Relation("=", difference(("symbol", name), value.tree)), answer)
        case Named(), Named():
            return False
        case Named(), _:
            return _same(gold.value, answer)
        case _, Named():
            return _same(gold, answer.value)
        case Clock(), Clock():
            return _same_time(gold, answer)
        case (Clock(), _) | (_, Clock()):
            first, second = _as_ratio(gold), _as_ratio(answer)
            return first is not None and second is not None and _same(first, second)
        case Numeral(), Numeral():
            return (gold.digits.lstrip("0"), gold.base) == (answer.digits.lstrip("0"), answer.base)
        case Numeral(), _:  # the question names the base
            return read_answer(gold.digits) == answer
        case _, Numeral():
            return gold == read_answer(answer.digits)
        case Group(), Group():
            return _same_group(gold, answer)
        case Group(), _:
            return (only := _as_single(gold)) is not None and _same(only, answer)
        case _, Group():
            return (only := _as_single(answer)) is not None and _same(gold, only)
    return False


def _unspaced(text: str) -> str:
    return re.sub(rf"(?<!\d) | (?!\d)|{UPRIGHT}|(?<=[_^])\{{(\w)\}}", lambda match: match[1] or "", text)


def _as_written(answer: Answer) -> Answer:
    return answer._replace(rounding=None) if isinstance(answer, Quantity) else answer


def _is_rounded(gold: Answer, answer: Approximated) -> bool:
    """Whether the gold may itself be a rounded number; a fraction is not met by a decimal near another value."""
    return not isinstance(gold, Quantity) or gold.tree[0] == "number" or gold.rounding is not None


def _same_time(gold: Clock, answer: Clock) -> bool:
    def hours(clock: Clock) -> set[int]:
        if clock.half:
            return {clock.hour % 12 + 12 * (clock.half == "p")}
        return {clock.hour % 12, clock.hour % 12 + 12} if 0 < clock.hour <= 12 else {clock.hour % 24}

    if not gold.half and not answer.half:
        return gold == answer
    return gold.minute == answer.minute and bool(hours(gold) & hours(answer))


def _as_ratio(answer: Answer) -> Answer | None:
    if not isinstance(answer, Clock):
        return answer
    if answer.half or answer.minute < 10:
        return None
    return Group("ratio", (Quantity(number(answer.hour)), Quantity(number(answer.minute))))


def _as_single(group: Group) -> Answer | None:
    match group:
        case Group("ratio", (Quantity() as first, Quantity() as second)):
            return Quantity(("multiply", first.tree, reciprocal(second.tree)))
        case Group("{}", (first, *others)) if all(_same(first, other) for other in others):
            return first  # "1/2 or 0.5" is one answer
        case Group("", _) if all(isinstance(item, Named) for item in group.items):
            values = {item.value for item in group.items if isinstance(item, Named)}
            return values.pop() if len(values) == 1 else None
    return None


def _same_name(gold: Named, answer: Named) -> bool:
    """x = 3 is not y = 3, but a function or a description may be called anything."""
    if gold.name in (answer.name, answer.name.partition("_")[0]) or answer.name == gold.name.partition("_")[0]:
        return True
    descriptions = sum(
        bool(re.search("[a-z]{3}", name)) and name not in GREEK.values() for name in (gold.name, answer.name)
    )
    if descriptions == 2:
        return bool({*re.findall("min|max", gold.name)} == {*re.findall("min|max", answer.name)})
    return descriptions == 1 or bool(gold.arguments) != bool(answer.arguments)


def _with_arguments(named: Named, arguments: tuple[str, ...]) -> Answer:
    if not isinstance(named.value, Quantity) or len(arguments) != len(named.arguments):
        return named.value
    renaming = {old: ("symbol", f"{old} unbound") for old in arguments}
    renaming |= {old: ("symbol", new) for old, new in zip(named.arguments, arguments, strict=True)}
    return named.value._replace(tree=substitute(named.value.tree, renaming))


def _same_relation(gold: Answer, answer: Answer) -> bool:
    match gold, answer:
        case Relation(), Relation():
            ratio = constant_ratio(gold.tree, answer.tree) if gold.sign == answer.sign else None
            return ratio is not None and (gold.sign in "=≠" or ratio > 0)
        case (Relation("=", tree), Named(name, Quantity() as value)) | (
            Named(name, Quantity() as value),
            Relation("=", tree),
        ):
            return solves(tree, name, value.product or value.tree)
        case Relation("=", tree), Quantity() if symbols := names_in(answer.tree, "symbol"):
            missing = names_in(tree, "symbol") - symbols  # 6/x for xy = 6
            return len(missing) == 1 and missing != {"x"} and solves(tree, missing.pop(), answer.tree)
        case Quantity(), Relation(value=Quantity() as value):
            return not equal(value.tree, number(0)) and same_quantity(gold, value)
    return False


def _as_region(answer: Answer) -> Region | None:
    match answer:
        case Region():
            return answer
        case Named(_, Group() | Region() as value):
            return _as_region(value)
        case Group("()" | "[]" | "(]" | "[)", (Quantity() as low, Quantity() as high)):
            return Region((span(low, high, answer.brackets),))
        case Group("" | "{}", items):
            points = [item for item in items if isinstance(item, Quantity)]
            regions = [_as_region(item) for item in items if not isinstance(item, Quantity)]
            spans = [piece for region in regions if region for piece in region.spans]
            if all(regions) and len({region.variable for region in regions if region} - {""}) <= 1:
                return Region((*spans, *(Span(point, point, "[]") for point in points)))
    return None


def _same_region(gold: Region | None, answer: Region | None) -> bool:
    def same_span(first: Span, second: Span) -> bool:
        same_ends = same_quantity(first.low, second.low) and same_quantity(first.high, second.high)
        return same_ends and first.brackets == second.brackets

    if gold is None or answer is None or len({gold.variable, answer.variable} - {""}) > 1:
        return False
    return _paired(gold.spans, answer.spans, same_span)


def _paired[Item](golds: Sequence[Item], answers: Sequence[Item], same: Callable[[Item, Item], bool]) -> bool:
    """Whether each gold has an answer of its own, in any order."""
    if len(golds) != len(answers):
        return False
    left = list(answers)
    for gold in golds:
        at = left.index(gold) if gold in left else next((at for at, item in enumerate(left) if same(gold, item)), None)
        if at is None:
            return False
        del left[at]
    return True


def _in_order(golds: Sequence[Answer], answers: Sequence[Answer]) -> bool:
    return len(golds) == len(answers) and all(map(_same, golds, answers))


def _unknowns(group: Group) -> list[Named]:
    """Return the items of x = 1, y = 2, whose order matters unlike that of x = 1, x = 2 or x_1 = 1, x_2 = 2."""
    named = [item for item in group.items if isinstance(item, Named) and group.brackets != "{}"]
    return named if len({item.name.partition("_")[0] for item in named}) == len(group.items) > 1 else []


def _ordered(group: Group) -> Sequence[Answer]:
    if group.brackets == "matrix":
        rows = [row.items for row in group.items if isinstance(row, Group)]
        return [cell for row in rows for cell in row] if len(rows) == 1 or {*map(len, rows)} == {1} else group.items
    unknowns = _unknowns(group)
    if unknowns and {item.name for item in unknowns} <= set("abcxyz"):
        return sorted(unknowns, key=lambda item: item.name)
    return group.items


def _without_index(item: Answer) -> Answer:
    return Named(re.sub(r"_\d$", "", item.name), item.value, item.arguments) if isinstance(item, Named) else item


def _same_group(gold: Group, answer: Group) -> bool:
    kinds = {gold.brackets, answer.brackets}
    if kinds <= {"", "{}"}:
        if _unknowns(gold) and _unknowns(answer):
            by_name = {item.name: item for item in _unknowns(answer)}
            if by_name.keys() == {item.name for item in _unknowns(gold)}:
                return all(_same(item, by_name[item.name]) for item in _unknowns(gold))
        if any(len(item.name) == 1 for item in _unknowns(gold) or _unknowns(answer)):
            return _in_order(gold.items, answer.items) if _unknowns(gold) else _in_order(gold.items, _ordered(answer))
        return _paired([*map(_without_index, gold.items)], [*map(_without_index, answer.items)], _same)
    if "{}" in kinds:
        first, second = (_as_single(group) if group.brackets == "{}" else group for group in (gold, answer))
        return first is not None and second is not None and _same(first, second)
    if kinds == {"ratio"}:
        return _same_proportions(gold, answer)
    if len(kinds) == 1:
        return _in_order(gold.items, answer.items)
    if "" in kinds:
        listed = gold if gold.brackets == "" else answer
        if any(isinstance(item, Group) for item in listed.items) or (
            len({item.name for item in listed.items if isinstance(item, Named)}) == 1
        ):
            return False
    if "" in kinds and set("".join(kinds)) == {"<"}:
        return _in_order(gold.items, answer.items)
    # Square brackets around two numbers are an interval; around more, or beside a matrix, they are a vector.
    is_vector = "matrix" in kinds or len(gold.items) > 2
    return kinds <= {"", "()", "matrix", "[]" if is_vector else ""} and _in_order(_ordered(gold), _ordered(answer))


def _same_proportions(gold: Group, answer: Group) -> bool:
    first, second = ([item.tree for item in group.items if isinstance(item, Quantity)] for group in (gold, answer))
    if len(first) != len(second) or equal(first[0], number(0)) or equal(second[0], number(0)):
        return _in_order(gold.items, answer.items)
    crossed = (
        difference(("multiply", left, second[0]), ("multiply", right, first[0]))
        for left, right in zip(first, second, strict=True)
    )
    return all(equal(tree, number(0)) for tree in crossed)
