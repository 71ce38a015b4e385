import re
from pathlib import Path

import pytest

from caspo.grading import last_boxed, rule_named

MATH = rule_named("math")


def labelled_lines():
    for line in Path(__file__).with_name("answers.txt").read_text(encoding="utf-8").splitlines():
        gold, *rest = re.split("  (==|!=)  ", line)
        if rest:
            yield pytest.param(gold, dict(zip(rest[1::2], rest[::2], strict=True)), id=gold)


@pytest.mark.parametrize(("gold", "labels"), list(labelled_lines()))
def test_boxed_answers(gold, labels):
    verdicts = {answer: MATH.grade(gold, rf"So it is $\boxed{{{answer}}}$.") for answer in labels}
    mistakes = [f"{sign} {answer}" for answer, sign in labels.items() if verdicts[answer] != (sign == "==")]
    assert not mistakes, "  ".join(mistakes)


@pytest.mark.parametrize(
    ("response", "right", "wrong"),
    [
        (r"\boxed 7", "7", "8"),
        (r"\fbox{7}", "7", "8"),
        (r"\boxed {\boxed{7}}", "7", "8"),
        (r"It is \boxed{7}. I put it in \boxed{}.", "7", "0"),
        (r"\boxed{7} and again \boxed{7}", "7", "7, 7"),
        ("\\[x = \\boxed{7}\\]\n\\[\\boxed{7}\\]", "7", "7, 7"),
        (r"$\boxed{\frac12}$ or $\boxed{0.5}$", "1/2", "2"),
        (r"$\boxed{\frac12}$, or approximately $\boxed{0.5}$", "1/2", "2"),
        (r"$\boxed{3}$ or $\boxed{7}$", "3, 7", "7"),
        (r"It is $\boxed{3}$. Or maybe $\boxed{7}$.", "3, 7", "7"),
        (r"It could be $\boxed{3}$, but it might also be $\boxed{7}$.", "3, 7", "7"),
        (r"$\boxed{3}$ $\boxed{7}$", "3, 7", "7"),
        (r"$x=\boxed{3}$ and $y=\boxed{7}$", "(3, 7)", "(7, 3)"),
        (r"The least is $\boxed{3}$ and the greatest is $\boxed{7}$.", "3, 7", "7"),
        (r"The side is $\boxed{3}$ and so the area is $\boxed{9}$.", "9", "3"),
        (r"$\boxed{3}$. Wait, that is wrong. The final answer is 7.", "7", "3"),
        (r"The answer is $\boxed{7}$, not $\boxed{3}$.", "7", "3"),
        (r"The answer is 3. Let me check again: $\boxed{7}$", "7", "3"),
        ("So $\\boxed{7}$.\n\nQuestion: What is 1+2?\nIt is $\\boxed{3}$.", "7", "3"),
        (r"<think>Perhaps \boxed{3}.</think> The answer is 7.", "7", "3"),
        ("<answer>7</answer>", "7", "3"),
        ("[ANSWER]7[/ANSWER]", "7", "3"),
        ("3 + 4\n#### 1,007", "1007", "7"),
        ("#### 3. Add them\nThe sum is 7.", "7", "3"),
        ("**Final Answer**\n\n\\[ \\frac{3}{7} \\]", "3/7", "7"),
        ("Final Answer: The final answer is $\\frac{3}{7}$. I hope it is correct.", "3/7", "7"),
        ("Answer: Ann has $7.50 left after 3 days.", "7.5", "3"),
        ("The answer is 7 because 3 + 4 = 7, unlike 8.", "7", "8"),
        ("The answer is 3 or 7.", "3, 7", "3"),
        ("The answer is either 3 or 7.", "3, 7", "7"),
        ("The answer is 7 million.", "7000000", "7"),
        ("The answer is x^2 + 3x.", "3x+x^2", "3x"),
        ("The answer is 2 sqrt(3).", r"\sqrt{12}", "2"),
        ("The answer is 2 pi.", r"2\pi", "2"),
        ("The answer is (3, 7).", "(3,7)", "7"),
        ("The answer is negative 7.", "-7", "7"),
        ("The answer is seven.", "7", "3"),
        ("The answer is Tuesday.", "Tuesday", "Monday"),
        ("The answer is yes, as 3 < 7.", "yes", "7"),
        ("The answer is B because 3 < 7.", "B", "7"),
        ("The answer is (B) 7.", "B", "A"),
        ("So the bag of 3 kg lasts 7 weeks for a family of 5.", "7", "5"),
        ("She must walk at a speed of 7 miles per hour for the remaining 3 miles.", "7", "3"),
        ("So there are **7** ways to seat 3 people.", "7", "3"),
        ("She pays $3 + $4 = $7.", "7", "3"),
        ("3 * 4 = 12\n12 - 5 = 7", "7", "12"),
        ("The total is 7. I hope this helps!", "7", "3"),
        ("Hence the range is \\([3, 7]\\). This covers all cases.", "[3,7]", "7"),
        ("So the length is 7 cm.", r"7\text{ cm}", r"7\text{ km}"),
        ("Add 3 and 4.\nThe total is: 7", "7", "3"),
        ("Since she cannot split 3 boxes, she needs 7.", "7", "3"),
        ("So she spends $7 on food for her 3 fish.", "7", "3"),
        ("7", "7", "3"),
        ("-3/7", r"-\frac37", "7"),
        ("B", "B", "A"),
        ("Yes.", "yes", "no"),
    ],
)
def test_responses(response, right, wrong):
    assert MATH.grade(right, response), MATH.extract(response)
    assert not MATH.grade(wrong, response), MATH.extract(response)


@pytest.mark.parametrize(
    "response",
    [
        "",
        r"\boxed{}",
        r"\boxed{ } 7 is a guess",
        r"\boxed{7}. No, it is \boxed{\frac{7}{",
        "The answer is not 7.",
        "The answer is more than 7.",
        "The answer is at least 7.",
        "The answer is 7 or more.",
        "The answer is 7 squared.",
        "The answer is 7 plus 2.",
        "The answer is 7 less than that.",
        "Is the answer 7?",
        "There are 7 rows, but I cannot count the seats.",
        "First we take the 7 boxes and then",
        "There are 7 boxes. Now we count what is in each",
        "There are 7 boxes. I give up.",
        "Let x be 7.",
        "Step 7.",
    ],
)
def test_what_is_no_answer(response):
    assert not MATH.grade("7", response)


def test_last_boxed():
    assert last_boxed(r"\boxed{1} then \boxed{\frac{1}{\{2}}.") == r"\frac{1}{\{2}"
    assert last_boxed(r"\boxed{1} then \boxed{2") is None
    assert last_boxed("none") is None


def test_commands_damaged_by_string_escapes_are_read():
    assert MATH.same("\frac{1}{2} \times 4 \text{ cm}", "2")


def test_math_verify_works_out_calculus():
    assert MATH.same("55", r"\sum_{k=1}^{10} k")
    assert not MATH.same("1", r"\int_0^1 x \, dx")
