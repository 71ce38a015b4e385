"""Tell an answer from the question's own expression, which has the same value: 220 from the binomial to compute."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from caspo.grading.answers import Answer, Approximated, Group, Named, Relation, read_answer
from caspo.grading.calculus import needs_algebra
from caspo.grading.comparison import same_mathematics
from caspo.grading.expressions import Tree
from caspo.grading.extraction import mathematics_in
from caspo.grading.forms import (
    count_factors,
    form_of,
    has_brackets,
    is_numeral,
    notation_of,
    numbers_in,
    operations_in,
    parts_of,
    work_left,
)
from caspo.grading.notation import UPRIGHT, join_thousands, normalise, split
from caspo.grading.quantities import Quantity, same_quantity

MAX_FORMULA = 1500  # characters; a longer one could not be copied into an answer that is read as mathematics
_IN_SYMBOLS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\\(?:begin|end)\{(?:align|equation|gather|eqnarray)\*?\}", "$$"),
        (r"[?？。，：]", " . "),
        (r"\$?(\d+)\$? choose \$?(\d+)\$?", r"\\binom{\1}{\2}"),
        (r"square root of \$?([\d.]*\d)\$?", r"\\sqrt{\1}"),
        (r"cube root of \$?([\d.]*\d)\$?", r"\\sqrt[3]{\1}"),
        (r"(?<=\d) (?:raised )?to the (?:power (?:of )?(\d+)|(\d+)(?:st|nd|rd|th) power)", r"^{\1\2}"),
        (r"(?<=\d) squared", "^2"),
        (r"(?<=\d) cubed", "^3"),
        (r"(?<=\d) factorial", "!"),
        (r"(?<=\d)% of (?=\d)", "% * "),
        (r"(?<=\d) (?:x|times|multiplied by) (?=\d)", " * "),
        (r"(?<=\d) divided by (?=\d)", " / "),
        (r"(?<=\d) plus (?=\d)", " + "),
        (r"(?<=\d) minus (?=\d)", " - "),
    )
]
_ASKS_FOR_FORM = re.compile(
    r"(?i)\b(?:simplif|reduc|convert|express(?:ed)?\b|(?:re)?writ|round|factor|expand|rationali|sort|arrange|order\b)"
    r"|\b(?:decimal|fraction|percent|mixed number|radians|degrees|form\b|notation|lowest terms)"
    r"|\bhow many \w+ (?:are|is|in|make)\b|化简|化[成为]|分解|展开"
)
_ASKS_FOR_LOWEST_TERMS = re.compile(r"(?i)lowest terms|simplest|\bsimplif|\breduced\b|common fraction|最简")
_ASKS_TO_SOLVE = re.compile(r"(?i)\bsolve|解方程")
_ASKS_TO_FACTOR = re.compile(r"(?i)\bfactor|分解")
_ASKS_TO_EXPAND = re.compile(r"(?i)\b(?:expand|multiply)|展开")
_SIZE = "(?:large|great|small|bigg|high|low|close|near)"
_ASKS_TO_CHOOSE = re.compile(
    rf"(?:\bWhich\b|\bwhich (?:is|of|one)\b)[^?]*\b(?:{_SIZE}(?:e?r|e?st)|less|least|more|most)\b(?! common| integer)"
    rf"|\b(?:{_SIZE}(?:e?r|e?st)|least|lesser)(?: number)?(?: of\b| among\b|[:,])"
)


@dataclass(frozen=True)
class Question:
    text: str
    formulas: tuple[str, ...]  # each formula, and each side of one
    quantities: tuple[Quantity, ...]


def _squeezed(text: str) -> str:
    return re.sub(rf"[ {{}}{UPRIGHT}]", "", text)


def _sides(text: str) -> list[str]:
    return split(text, "[=≈]")[::2]


def _form(quantity: Quantity) -> Tree:
    return form_of(quantity.product or quantity.tree)


def _quantities(answer: Answer) -> Iterator[Quantity]:
    match answer:
        case Quantity():
            yield answer
        case Named():
            yield from _quantities(answer.value)
        case Approximated():
            yield from _quantities(answer.exact)
        case Group():
            for item in answer.items:
                yield from _quantities(item)


@lru_cache(maxsize=1024)
def _read_question(text: str) -> Question:
    symbolic = text
    for pattern, replacement in _IN_SYMBOLS:
        symbolic = pattern.sub(replacement, symbolic)
    whole = [normalise(formula) for formula in mathematics_in(symbolic) if len(formula) <= MAX_FORMULA]
    sides = dict.fromkeys(side for formula in whole for side in _sides(formula))
    quantities = (quantity for side in sides for quantity in _quantities(read_answer(side)))
    return Question(text, tuple(dict.fromkeys([*whole, *sides])), tuple(quantities))


def restates(gold: str, answer: str, question: str) -> bool:
    """Whether an answer that equals the gold in value only repeats the question, or leaves its work undone."""
    gold, answer = normalise(gold), normalise(answer)
    if _squeezed(gold) == _squeezed(answer) or _ASKS_TO_CHOOSE.search(question):
        return False
    asked = _read_question(question)
    if _leaves_equation(gold, answer, asked) or _repeats_statement(answer, asked):
        return True
    # In "58 * 3 = 174" one side is the question's, and the other is the result.
    sides = _sides(answer)
    results = [side for side in sides if same_mathematics(gold, side)] if len(sides) > 1 else []
    return all(_is_unworked(gold, result, asked) for result in results or [answer])


def _leaves_equation(gold: str, answer: str, question: Question) -> bool:
    """The equation that was to be solved or rearranged, or one on the way, as 4x = 12 is to x = 3."""
    expected, stated = read_answer(gold), read_answer(answer)
    if not isinstance(stated, Relation) or not isinstance(expected, Named | Quantity):
        return False
    if isinstance(expected, Named) and _notation(_sides(gold)[-1]) and _ASKS_TO_SOLVE.search(question.text):
        return True
    equations = (read_answer(formula) for formula in question.formulas if "=" in formula)
    return any(isinstance(each, Relation) and form_of(each.tree) == form_of(stated.tree) for each in equations)


def _repeats_statement(answer: str, question: Question) -> bool:
    """A given such as AB = 12, or the list, ratio or interval that was to be rewritten."""
    if _squeezed(answer) not in map(_squeezed, question.formulas) or not re.search(r"[\d=]", answer):
        return False
    if "=" in answer:
        return not re.fullmatch(r"[a-z] ?=[^=]*", answer)  # x = 6 is how a root is stated
    return not isinstance(read_answer(answer), Quantity) and bool(_ASKS_FOR_FORM.search(question.text))


def _is_unworked(gold: str, answer: str, question: Question) -> bool:
    if needs_algebra(answer):
        return needs_algebra(question.text) and not needs_algebra(gold)
    if _misses_notation(_sides(gold)[-1], answer, question):
        return True
    golds = list(_quantities(read_answer(gold)))
    for quantity in _quantities(read_answer(answer)):
        equals = [each for each in golds if same_quantity(each, quantity)]
        if equals and all(_leaves_work(each, quantity, question) for each in equals):
            return True
    return False


def _notation(text: str) -> str | None:
    """How a number is spelled, or None if the text is more than a number."""
    value = read_answer(text)
    return notation_of(text) if isinstance(value, Quantity) and is_numeral(_form(value)) else None


def _misses_notation(gold: str, answer: str, question: Question) -> bool:
    """The question gives the number and asks for it in the gold's notation, as in "write 11/4 as a decimal"."""
    wanted = _notation(gold)
    if wanted is None or _notation(answer) in (None, wanted) or not _ASKS_FOR_FORM.search(question.text):
        return False
    return any(_notation(each) not in (None, wanted) and same_mathematics(gold, each) for each in question.formulas)


def _leaves_work(gold: Quantity, answer: Quantity, question: Question) -> bool:
    expected, given = _form(gold), _form(answer)
    if expected == given:
        return False
    # Where the question itself has the gold's value, the form is all that it asks for.
    posed = {_form(each) for each in question.quantities if same_quantity(gold, each)} - {expected}
    # A plain number may be both the answer and a given by chance.
    tasks = {form for form in posed if not is_numeral(form) or work_left(form) or _ASKS_FOR_FORM.search(question.text)}
    if given in tasks:
        return True
    if (tasks or _ASKS_FOR_LOWEST_TERMS.search(question.text)) and work_left(given) - work_left(expected):
        return True
    if is_numeral(expected):
        return not is_numeral(given) and (bool(tasks) or _only_sets_up(given, question))
    if (tasks - set(parts_of(expected))) & set(parts_of(given)):
        return True  # the question's expression, with padding around it
    if tasks and _ASKS_TO_FACTOR.search(question.text):
        return count_factors(given) < count_factors(expected)
    asks_to_expand = tasks and _ASKS_TO_EXPAND.search(question.text)
    is_still_a_product = any(count_factors(given) == count_factors(task) > 1 for task in tasks)
    return bool(asks_to_expand or is_still_a_product) and has_brackets(given) and not has_brackets(expected)


def _only_sets_up(form: Tree, question: Question) -> bool:
    """The question's own numbers and operations, such as 45 + 17. To count 20 things' subsets as 2^20 is an idea."""
    numbers = {Fraction(digits) for digits in re.findall(r"\d{1,99}(?:\.\d{1,99})?", join_thousands(question.text))}
    operations = {name for quantity in question.quantities for name in operations_in(_form(quantity))}
    return numbers_in(form) <= numbers and operations_in(form) <= operations
