import json
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from caspo.grading.arithmetic import calculations


def accuses(text):
    return any(calculation.false for calculation in calculations(text))


@pytest.mark.parametrize(
    "form",
    [
        "12 + 5 = {}",
        "12+5={}\n",
        "So she has 12 + 5 = {} apples.",
        "Total: 12 + 5 = {}.",
        "The total = 12 + 5 = {}",
        "- 12 + 5 = {}",
        "2. 12 + 5 = {}",
        "Step 2: 12 + 5 = {}",
        "$12 + $5 = ${}",
        r"\(34 \div 2 = {}\)",
        r"\[ \frac{{51}}{{3}} = {} \]",
        r"$20 − 3 = \boxed{{{}}}$",
        "**8.5 × 2 = {}**",
        "8.5 x 2 = {}",
        "1,017 - 1,000 = {}",
        "(3 + 1) * 4 + 1 = {}",
        "2 + 10 + 5 = 12 + 5 = {}",
        "-3 + 20 = {}",
        "€7 + €5 * 2 = €{}",
        "2 ⋅ 8 + 1 = {}",
        "12\u00a0+\u00a05 = {}",
        "She keeps 20 - 3 = {} pears that are not ripe.",
        "If he buys both, he pays 12 + 5 = {} dollars.",
        "That's 12 + 5 = {}.",
        "In all <<12+5={}>>",
    ],
)
def test_plain_calculations_are_checked(form):
    assert [(each.value, each.exact) for each in calculations(form.format(17))] == [(17, True)]
    assert accuses(form.format(18))


NOT_FALSE = {
    "rounding": ["10 / 3 = 3.33", "20 / 3 = 6.67", "7 / 2 = 3", "7 / 2 = 4", "1000 / 3 = 330 (to the nearest ten)"],
    "part of a longer expression": [
        "x + 2 + 3 = 10",
        "3x - 2 + 1 = 8",
        "2 + 3 = 1 + x",
        "2^3 + 1 = 9",
        "5! / 2 = 60",
        "10% * 2 + 1 = 1.2",
        r"\sqrt{9} + 1 + 2 = 6",
        "half of 10 + 2 = 7",
        "twice 3 + 1 = 7",
        "3 boxes * 2 + 1 = 7",
        "|2 - 5| + 1 + 2 = 6",
        "f(2 + 3) = 25",
        r"2 f \left( \frac{1}{4} \right) = 4",
        "7 * 6 *\n5 * 4 = 840",
        r"\sin(30 + 60) = 1",
        "sqrt (9 + 16) = 5",
        "log 10 * 10 = 2",
        r"\lfloor 7 \rfloor 2 + 1 = 15",
        r"2\pi / 4 * 2 = 3.14",
        "4 + 4 = 2³",
        "3² + 4 + 1 = 14",
        "2 * 3 = 3(2)",
        r"2 + 2 = 2 \sqrt{4}",
        "4 + 4 = 2 √16",
    ],
    "mixed numbers": ["1 1/2 + 1 = 2.5", "7 / 2 = 3 1/2", r"2\frac{1}{2} * 2 = 5", "2½ + 1 + 1 = 4.5"],
    "a fraction as a divisor": ["6 / 1/2 = 12", r"6 \div \frac{1}{2} = 12"],
    "spaced thousands": [
        "14, 400 / 80 = 180",
        "14 400 / 80 = 180",
        r"9 * 1000 = 9,\!000",
        r"14\,400 / 80 = 180",
        r"500 * 4 = 2\,000",
    ],
    "decimal commas": ["1,5 + 2 = 3,5", "7 + 3 = 10,0", "2,50 * 4 = 10"],
    "a change of unit": [
        "1/4 = 25%",
        "1/4 = 25 percent",
        r"1/4 = 25\%",
        r"1/4 = 25 \text{ percent}",
        "0.25 * 2 = 50 cents",
        "500 * 4 = 2 thousand",
        "500 * 4 = $2k",
        "60 + 60 = 2 hours",
        "30 + 45 = 1 hour 15 minutes",
        "500 + 1500 = 2 kg",
        "1/2 = 30 minutes",
        "12 * 3 = 3 feet",
    ],
    "clocks and remainders": [
        "10:30 + 2 = 12:30",
        "11 + 3 = 2 PM",
        "11 + 3 = 2 o'clock",
        "17 / 5 = 3 remainder 2",
        r"5 + 4 = 2 \pmod 7",
        "5 + 4 = 2 (mod 7)",
        "5 + 4 = 2 mod 7",
        "For the units digit, 7 * 3 = 1.",
        "In base 2, 1 + 1 = 10",
        "Modulo 7, we have 5 + 4 = 2.",
    ],
    "not asserted": [
        "2 + 2 != 5",
        "2 + 2 <= 5",
        "Is 2 + 2 = 5? No.",
        "That gives 2 + 2 = 5, which is false.",
        "This would mean 3 - 1 = 0, a contradiction.",
        "Trying x = 4 we get 4 + 4 = 9, which does not work.",
        "We arrive at 6 * 2 = 13, and that can't be.",
        "Then 8 - 1 = 5. This is not true, so x is odd.",
        "7 + 1 = 9 (wrong)",
        "Check whether 9 + 4 = 12.",
        "Suppose that 1 + 1 = 3.",
    ],
    "a sign that is not known": [
        "6 ⊗ 2 + 1 = 13",
        "₿4 ★ 2 + 1 = 9",
        "∛8 + 1 + 1 = 4",
        "7 — 3 + 1 = 5",
        "12 : 4 + 1 = 4",
        "6 / 4 = 3 : 2",
        "1'000 + 5 = 1005",
        "999 + 1 = 1'000",
        "4 + 4 = 2 ⊗ 4",
        "1 / 4 = 250 ‰",
        "(5 + 2) choose (3 - 1) = 21",
        "10 + 2 = 5\n+ 7",
    ],
    "a result that goes on": ["40 - 28 = 3 k", "9 + 9 = 2 xy", "8 + 1 = 3 squared", "1 + 1 = 4 halves", "5 + 5 = 2 α"],
    "money": ["€30 + €4 * 2 = 38", "¥9 - ¥2 + ¥1 = ¥8", "75 + 75 + 50 = £2", "25 * 6 = $1.50", "1.5 * 2 = 300 pence"],
    "a numbered label": ["Part 3 - 20 / 5 = 4", "Day 2 – 6 * 7 = 42", "Shop 1 - 10 / 3 = 3.33", "Week 4 - 9 = 9"],
    "ranges and names": ["Days 1-5 = 50 pages", "Weeks 3-4 = 20"],
}


@pytest.mark.parametrize("kind", NOT_FALSE)
def test_what_may_be_true_is_never_called_false(kind):
    assert [text for text in NOT_FALSE[kind] if accuses(text)] == []


@pytest.mark.parametrize("text", ["60 + 60 = 3 hours", "12 + 5 = 18 minutes", "14 * 20 = 140 minutes", "1 + 1 = 3 kg"])
def test_a_unit_excuses_only_its_own_conversions(text):
    assert accuses(text)


@pytest.mark.parametrize("text", ["$50 + $50 = $1", "50 + 50 = $2", "Part 3 - 20 / 5 = 6", "3 - 20 / 5 = 4"])
def test_money_and_labels_excuse_only_what_they_explain(text):
    assert accuses(text)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.characters(categories=["Sm", "So", "Sc", "No", "Pd"], min_codepoint=128).filter(lambda sign: sign not in "→⇒≈")
)
def test_a_calculation_is_never_cut_off_at_a_sign(sign):
    assert all(len(found.operands) == 3 for found in calculations(f"6 {sign} 2 + 1 = 13"))


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers(0, 9999), st.sampled_from("+-*"), st.integers(0, 9999), st.integers(-9, 9))
def test_a_line_is_false_exactly_when_its_result_is_off(left, sign, right, error):
    value = {"+": left + right, "-": left - right, "*": left * right}[sign]
    (found,) = calculations(f"{left} {sign} {right} = {value + error}\n")
    assert (found.value, found.false) == (Fraction(value), error != 0)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text("0123456789+-*/()=.,$\\{} x\n٣²", max_size=40))
def test_any_text_can_be_read(text):
    assert all(len(calculation.operands) > 1 for calculation in calculations(text))


def test_no_step_that_people_labelled_right_is_accused(public_data):
    rows = json.loads((public_data / "steps" / "processbench_gsm8k.json").read_bytes())
    right = [step for row in rows for step in (row["steps"] if row["label"] < 0 else row["steps"][: row["label"]])]
    assert sum(len(list(calculations(step))) for step in right) > 500
    assert [step for step in right if accuses(step)] == []
