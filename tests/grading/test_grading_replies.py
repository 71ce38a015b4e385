import pytest

from caspo.grading import rule_named

MATH = rule_named("math")
FILLER = "Thank you for asking, and do write again. " * 600
# A rule, a way to state an answer, and two answers.
RULES = [
    ("math", r"It is \boxed{%s}.", "4", "9"),
    ("math", "The answer is %s.", "4", "9"),
    ("math", "Adding them up\n#### %s", "4", "9"),
    ("choice", "The answer is (%s).", "B", "C"),
    ("yes-no", "The answer is %s.", "yes", "no"),
    ("boardgame", r"\boxed{%s}", "proved", "disproved"),
    ("python-literal", "Answer: %s", "[4]", "[9]"),
    ("table", "Final Answer: %s", "Oslo", "Bern"),
]


@pytest.mark.parametrize(("name", "form", "draft", "final"), RULES)
@pytest.mark.parametrize("tags", [("<think>", "</think>"), ("<thinking>", "</thinking>"), ("[THINK]", "[/THINK]")])
def test_only_what_follows_the_thinking_is_the_reply(name, form, draft, final, tags):
    rule, (opening, closing) = rule_named(name), tags
    thinking = f"{opening}\n{form % draft}\n"
    assert rule.grade(final, f"{thinking}{closing}\n{form % final}")
    assert rule.grade(final, f"{form % draft}\n{closing}\n{form % final}")  # the prompt opened it
    for ending in ("", closing, f"{closing}\nI am unable to work this one out.", f"{closing}{thinking}"):
        assert not rule.grade(draft, thinking + ending)


@pytest.mark.parametrize(("name", "form", "right", "wrong"), RULES)
def test_an_answer_is_found_before_any_amount_of_text(name, form, right, wrong):
    response = f"{form % right}\n{FILLER}"
    assert rule_named(name).grade(right, response) and not rule_named(name).grade(wrong, response)


def test_a_python_string_may_hold_a_thinking_tag():
    assert rule_named("python-literal").grade("'<think>'", '"<think>"')


@pytest.mark.parametrize(
    ("response", "right", "wrong"),
    [
        ("<think>That makes \\boxed{40}. No, five were sold.</think>\nSo she has 35 plums left.", "35", "40"),
        ("So she has 12 apples left.", "12", "0"),
        (r"\boxed{5}. Wait, that is wrong. The answer is 8." + f"\n{FILLER}", "8", "5"),
        # Empty boxes
        (r"A first try is \boxed{}. Counting again, \boxed{8}", "8", "0"),
        ("\\boxed{5} fails.\n\\boxed{}\nThe answer is 8.", "8", "5"),
        (r"\boxed{8}, written inside $\boxed{}$ as asked.", "8", "0"),
        # Programs
        ("It is \\boxed{8}.\n```python\nprint('\\\\boxed{%d}' % total)\n```", "8", "5"),
        ("It is \\boxed{8}.\n```\nprint(r'\\boxed{5}')\n```", "8", "5"),
        ("```js\nlet answer = 5;\nanswer += 3;\n```\nSo he has 8 coins.", "8", "5"),
        ("```python\n# The answer is 5 at first\nx = 8\n```\nSo he has 8 coins.", "8", "5"),
        ("answer = 5\nanswer += 3\nprint(answer)\nSo he has 8 coins.", "8", "5"),
        ("We start from `answer = 5` and add three. So he has 8 coins.", "8", "5"),
        ("```python\nanswer = 5\nprint(answer + 3)\n```\n```output\n8\n```", "8", "5"),
        ("5 + 3 = 8\nanswer = 8", "8", "5"),
        ("Answer = 8\nI began with 5.", "8", "5"),
        ("```latex\n\\boxed{8}\n```", "8", "5"),
        # Chinese
        ("先算5+3。最终答案为8。", "8", "5"),
        ("答案：8", "8", "5"),
        ("**答案：** $\\frac{5}{8}$。希望对你有帮助！", "5/8", "5"),
        ("答：5个盒子一共有40个球。", "40", "5"),
        ("答：5天后，他还剩8元。", "8", "5"),
        ("答案是8，其中5个是红的。", "8", "5"),
        ("答案是8，而不是5。", "8", "5"),
        ("5+3=8\n所以，小华一共有8本书。", "8", "5"),
        ("因为每组有5人，所以需要8组。", "8", "5"),
        ("答案是负8。", "-8", "8"),
        ("答案是8万。", "80000", "8"),
        ("答案是8分之5。", "5/8", "5"),
        ("答：绳子长8厘米。", r"8 \text{ cm}", r"8 \text{ km}"),
        ("答案是5或8。", "5, 8", "8"),
        ("答案是小华。", "小华", "小明"),
        ("5+3=8，故选C。", "C", "8"),
        ("答案是8。\n问题：2+3等于几？\n答案是5。", "8", "5"),
        # Several boxes
        (r"\boxed{5} 或者 \boxed{8}", "5, 8", "8"),
        (r"$\boxed{5}$、$\boxed{8}$", "5, 8", "8"),
        (r"可能是 \boxed{5}，也可能是 \boxed{8}。", "5, 8", "8"),
        (r"$x=\boxed{5}$，$y=\boxed{8}$", "(5, 8)", "8"),
        (r"边长是 \boxed{5}，所以周长是 \boxed{20}。", "20", "5, 20"),
        ("Roots:\n(a) $\\boxed{5}$\n(b) $\\boxed{8}$", "5, 8", "8"),
        ("1) $x = \\boxed{5}$\n2) $x = \\boxed{8}$", "5, 8", "8"),
        ("• \\boxed{5}\n• \\boxed{8}", "5, 8", "8"),
        (r"\boxed{5} / \boxed{8}", "5, 8", "8"),
        (r"The answer is \boxed{5}. Alternatively, the answer could be \boxed{8}.", "5, 8", "8"),
        (r"The answer is \boxed{5}. Another possible answer is \boxed{8}.", "5, 8", "8"),
        (r"\boxed{5} if the ends count, \boxed{8} if not.", "5, 8", "8"),
        (r"It is $\boxed{8}$, or maybe 5.", "5, 8", "8"),
        (r"\boxed{5}. Wait, maybe the answer is \boxed{8}.", "8", "5, 8"),
        (r"\boxed{\frac12}. Alternatively, the answer is \boxed{0.5}.", "1/2", "2"),
        ("1. The side is \\boxed{5}.\n2. The area is \\boxed{25}.", "25", "5, 25"),
    ],
    ids=lambda value: value[:40],
)
def test_responses(response, right, wrong):
    assert MATH.grade(right, response), MATH.extract(response)
    assert not MATH.grade(wrong, response), MATH.extract(response)


@pytest.mark.parametrize(
    "response",
    [
        "\\boxed{8} is too large, as it turns out.\nFinal answer: $\\boxed{ }$",
        r"\boxed{8}, \boxed{}",
        "The answer is 8? That fails too.\n\\[ \\boxed{} \\]",
        "```python\nanswer = 8\nanswer *= 2\n```",
        "答案不是8。",
        "答案可能是8。",
        "答案是8吗？",
        "答案是8以上。",
        "我无法算出这8个数的和。",
        "接下来，我们计算8个盒子。",
        "他先买了8个，然后",
    ],
)
def test_what_is_no_answer(response):
    assert not MATH.grade("8", response)
