import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from caspo.core.records import Problem
from caspo.data.sameness import question_key


def key(question):
    return question_key(Problem("id", question, "1"))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Tom’s “big” jar — how full?", 'TOM\'S "big" jar - how full'),
        ("``Go'' has 2 letters…", "«Go» has 2 letters..."),
        ("Ren\u00e9e has 5.", "Rene\u0301e has 5."),
        ("有１２个梨，还剩几个？", "有12个梨,还剩几个?"),
        ("有12个梨。", "有12个梨."),
        ("Find\u00a0the \ufb01rst\u200b num\u00adber", "Find the first number"),
        ("$\\displaystyle\\tfrac{1}{2} + \\dbinom{10}{2}$", "\\(\\frac12+\\binom{10}2\\)"),
        ("x² − a₁₂ ≤ 10⁻³", "$x^{2} - a_{12} \\leq 10^{-3}$"),
        ("3 × 4 at 30°", "$3\\times4$ at $30^{\\circ}$"),
        ("Add 1½ and 2", "Add 1 1/2 and 2"),
        ("$\\left(5\\text{ cm}\\right)$", "(5 cm)"),
        ("$12\\,000$ and $1,\\!500$", "12000 and 1,500"),
        ("Add 1\n2", "Add 1   2"),
    ],
)
def test_one_question_typed_in_two_ways(one, other):
    assert key(one) == key(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("2 3/4 + 1", "23/4 + 1"),
        ("2¾ + 1", "23/4 + 1"),
        ("The mean of 1 2 3", "The mean of 12 3"),
        ("Add $1$ $2$", "Add $12$"),
        ("1.5 + 2", "15 + 2"),
        ("3² + 1", "32 + 1"),
        ("101₂ + 1", "1012 + 1"),
        ("$2^{10}$", "$2^10$"),
        ("$\\frac{1}{23}$", "$\\frac{12}{3}$"),
        ("$p \\leftarrow q$", "$p \\rightarrow q$"),
        ("f'(1)", "f''(1)"),
        ("Find 5!", "Find 5"),
        ("x ≤ 3", "x < 3"),
    ],
)
def test_different_questions_that_look_alike(one, other):
    assert key(one) != key(other)


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.text('aé한Å1 2²½’"≠.$\\', max_size=12))
def test_composed_and_decomposed_text_are_one_question(text):
    assert key(unicodedata.normalize("NFD", text)) == key(unicodedata.normalize("NFC", text))
