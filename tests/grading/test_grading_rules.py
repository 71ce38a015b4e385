import pytest

from caspo.core.errors import CaspoError
from caspo.grading import rule_named


@pytest.mark.parametrize(
    ("rule", "response", "answer"),
    [
        ("choice", r"\boxed{\text{(C) 12 cm}}", "C"),
        ("choice", r"\boxed{I}", "I"),
        ("choice", "(A) is wrong. The answer is (J).", "J"),
        ("choice", "**Answer:** B. It doubles", "B"),
        ("choice", "The correct option is **D**", "D"),
        ("choice", "The answer is 12 cm, which is (E).", "E"),
        ("choice", "Therefore, option F is correct.", "F"),
        ("choice", "[ANSWER]G[/ANSWER]", "G"),
        ("choice", "H", "H"),
        ("choice", "The answer is a larger mass.", None),
        ("choice", "The answer is I think unknown.", None),
        ("choice", "The answer is (A) or (B).", None),
        ("choice", r"\boxed{A, B}", None),
        ("choice", r"\boxed{A} or \boxed{B}", None),
        ("choice", r"\boxed{K}", None),
        ("choice", "The answer is not (A).", None),
        ("choice", "So option (A) is incorrect.", None),
        ("choice", "A ball falls, and I stop here", None),
        ("yes-no", r"\boxed{\text{Yes}}", "yes"),
        ("yes-no", r"\boxed{False}", "no"),
        ("yes-no", "So the answer is no.", "no"),
        ("yes-no", "Final Answer: **Yes**, it could.", "yes"),
        ("yes-no", "No, a snail is too slow.", "no"),
        ("yes-no", "Yes, at first sight.\nBut it sinks. So, no.", "no"),
        ("yes-no", "No one knows.", None),
        ("yes-no", r"\boxed{yes/no}", None),
        ("yes-no", r"\boxed{Yes}, \boxed{No}", None),
        ("yes-no", "The answer is yes or no.", None),
        ("yes-no", "The answer is not yes.", None),
        ("boardgame", r"\boxed{proved}", "True"),
        ("boardgame", r"\boxed{\text{Disproved}}", "False"),
        ("boardgame", 'The answer is "unknown".', "Uncertain"),
        ("boardgame", "So the statement is disproved.", "False"),
        ("boardgame", r"\boxed{not proved}", None),
        ("boardgame", r"\boxed{True, False, Uncertain}", None),
        ("python-literal", "It adds.\nAnswer: [1, 2]", "[1, 2]"),
        ("python-literal", "**Answer:** `'a b'`", "'a b'"),
        ("python-literal", "Answer: 3.\nThat is all.", "3"),
        ("python-literal", "Answer: 'Answer: 1'", "'Answer: 1'"),
        ("python-literal", "Answer:\n```python\n{'a': 1}\n```", "{'a': 1}"),
        ("python-literal", "[ANSWER]\nassert f('==') == '=='\n[/ANSWER]", "'=='"),
        ("python-literal", "So:\n```python\nassert f(1) == (2,)\n```", "(2,)"),
        ("python-literal", "Thus `assert f(1) == 2`.", "2"),
        ("python-literal", r"\boxed{\text{'a'}}", "'a'"),
        ("python-literal", "I cannot tell.", None),
        ("table", "Final Answer: Dwight L. Bush Sr., 3", "Dwight L. Bush Sr., 3"),
        ("table", r"Final Answer: \boxed{12}", "12"),
        ("table", "The answer is James A. Garfield High.", "James A. Garfield High."),
    ],
)
def test_extraction(rule, response, answer):
    assert rule_named(rule).extract(response) == answer


@pytest.mark.parametrize(
    ("rule", "gold", "right", "wrong"),
    [
        ("choice", "C", "(c)", "D"),
        ("yes-no", "yes", "True", "no"),
        ("boardgame", "unknown", "Uncertain", "False"),
        ("boardgame", "proved", "true", "disproved"),
        ("python-literal", "{'a': 1, 'b': 2}", '{"b":2,"a":1}', "{'a': 1}"),
        ("python-literal", "[1, 2]", "[1,2,]", "(1, 2)"),
        ("python-literal", "'1'", '"1"', "1"),
        ("python-literal", "' a'", '" a"', "'a'"),
        ("python-literal", "None", "(None)", "'None'"),
        ("python-literal", "2", "2.0", "1 + 1"),
        ("python-literal", r"'\\d'", r"'\d'", "'d'"),
        ("table", "10.6", "10.63", "106"),
        ("table", "10", "10.0", "10.4"),
        ("table", "-3.24", "−3.24", "3.24"),
        ("table", "1,062", "1062", "1.062"),
        ("table", "-12.60%.", r"-12.6\%", "12.60%"),
        ("table", "5", "5 years", "5 million"),
        ("table", "12", "12.0", "12 de octubre"),
        ("table", "The Reunion", r"\text{reunion}", "union"),
        ("table", "5954，less", "5,954, Less", "5954, more"),
        ("table", "spain, france", "Spain and France", "Spain"),
        ("table", "1994–95", "1994-95", "1995-94"),
        ("table", "brooke & derek", r"Brooke \& Derek", "Brooke"),
        ("table", "2004 - 2005", "2004-2005", "2004"),
    ],
)
def test_comparison(rule, gold, right, wrong):
    assert rule_named(rule).same(gold, right)
    assert not rule_named(rule).same(gold, wrong)


def test_python_answers_are_never_run(tmp_path):
    target = tmp_path / "written"
    assert not rule_named("python-literal").grade("1", f"Answer: open({str(target)!r}, 'w').write('a')")
    assert not target.exists()


def test_an_unknown_rule_names_the_known_ones():
    with pytest.raises(CaspoError, match=r"'maths'.*python-literal"):
        rule_named("maths")
