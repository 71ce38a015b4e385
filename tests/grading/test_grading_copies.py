import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from caspo.grading import rule_named

MATH = rule_named("math")

# A question, its gold, answers that are right, and answers of the same value that leave its work undone.
CASES = [
    (r"Compute $\dbinom{10}{4}$.", "210", ["210.0", r"\binom{10}{4} = 210", r"210 = \binom{10}{4}"],
     [r"\binom{10}{4}", r"\binom{10}{6}", "C(10, 4)", r"\frac{10!}{4!6!}", r"n = \binom{10}{4}", r"\frac{5040}{24}"]),
    ("What is 47 * 6 - 12?", "270", ["270 apples"], [r"47 \times 6 - 12", "282 - 12", r"-12 + 6 \cdot 47", "270 + 0"]),
    ("What is 47 times 6?", "282", ["282."], [r"47 \cdot 6"]),
    ("What is 9 choose 2?", "36", ["36.0"], [r"\binom92"]),
    ("What is 3 to the power of 5?", "243", ["+243"], ["3^5"]),
    ("Find the square root of 169.", "13", ["13.0"], [r"\sqrt{169}"]),
    ("What is 15% of 60?", "9", ["9.00"], [r"0.15 \times 60"]),
    ("计算47×6的值。", "282", ["282.0"], [r"47 \times 6"]),
    ("Evaluate $t^3 + 2$ at $t = 5$.", "127", ["127.0"], ["5^3 + 2"]),
    ("Mia has 91 beads and puts 7 on each string. How many strings?", "13", ["13 strings"], [r"\frac{91}{7}", "91/7"]),
    ("A hen lays 14 eggs, then 19. How many in all?", "33", ["14 + 19 = 33"], ["14 + 19"]),
    (r"Simplify $\sqrt{180}$.", r"6\sqrt5", [r"\sqrt{5} \cdot 6", r"\sqrt{180} = 6\sqrt{5}"],
     [r"\sqrt{180}", r"3\sqrt{20}", r"\sqrt{36}\sqrt5", r"\sqrt{36 \cdot 5}", r"1 \cdot \sqrt{180}", "180^{1/2}"]),
    (r"Rationalize the denominator of $\frac{2}{\sqrt7}$.", r"\frac{2\sqrt7}{7}", [r"\frac27\sqrt7"], [r"2/\sqrt{7}"]),
    (r"Compute $\tan 30^\circ$.", r"\frac{\sqrt3}{3}", [r"\frac{1}{\sqrt3}", "0.57735"],
     [r"\tan 30^\circ", r"\cot 60°"]),
    (r"Compute $\arccos 0$.", r"\frac{\pi}{2}", [r"90^\circ", r"0.5\pi"], [r"\arccos 0", r"\arcsin 1"]),
    (r"Compute $\frac16 + \frac{7}{12}$.", r"\frac34", ["0.75", "3/4"],
     [r"\frac{2}{12} + \frac{7}{12}", r"\frac{9}{12}"]),
    (r"Reduce $\frac{42}{63}$.", r"\frac23", ["2/3"], ["42/63", r"\frac{6}{9}"]),
    ("Find the chance of red, in lowest terms.", r"\frac25", ["2/5", "0.4"], [r"\frac{4}{10}"]),
    (r"Write $\frac{13}{5}$ as a decimal.", "2.6", ["2.60", r"\frac{13}{5} = 2.6"],
     ["13/5", r"2\frac35", r"\frac{26}{10}", "13/5 + 0"]),
    ("Express 0.35 as a fraction.", r"\frac{7}{20}", ["7/20"], ["0.35", ".350"]),
    (r"Write $\frac94$ as a mixed number.", r"2\frac14", ["2 1/4"], ["9/4", "2.25"]),
    (r"What fraction equals $0.\overline{27}$?", r"\frac{3}{11}", ["3/11"], [r"0.\overline{27}"]),
    ("Write 0.4 as a percentage.", r"40\%", ["40", "40 percent"], ["0.4"]),
    ("Write 52000 in scientific notation.", r"5.2 \times 10^4", ["5.2e4"], ["52000"]),
    ("Round 2.71828 to the nearest hundredth.", "2.72", ["2.720"], ["2.71828"]),
    ("Convert 3 km to metres.", r"3000 \text{ m}", ["3000"], [r"3 \text{ km}"]),
    (r"Convert $45^\circ$ to radians.", r"\frac{\pi}{4}", [r"\pi/4"], [r"45^\circ"]),
    ("Find the prime factorization of 84.", r"2^2 \cdot 3 \cdot 7", [r"2 \times 2 \times 3 \times 7"], ["84"]),
    ("Factor 27 into primes.", "3^3", [r"3 \cdot 3 \cdot 3"], ["27"]),
    ("Factor $3w^2 - 75$.", "3(w-5)(w+5)", ["3(5+w)(w-5)", "-3(5-w)(5+w)"],
     ["3w^2-75", "-75+3w^2", "3(w^2-25)", "3(w^2-5^2)"]),
    ("Factor u^2 + 6u + 9.", "(u+3)^2", ["(u+3)(u+3)"], ["u^2+6u+9", "u(u+6)+9"]),
    ("Expand $(p+4)(2p-2)$.", "2p^2+6p-8", ["-8+6p+2p^2"], ["(2p-2)(p+4)", "2(p+4)(p-1)", "2p^2-2p+8p-8"]),
    ("Simplify\n\\begin{align*}\n5(a+1)-(a+1)\n\\end{align*}", "4a+4", ["4(a+1)"], ["5(a+1)-(a+1)", "5a+5-a-1"]),
    (r"Simplify \[\frac{\sin x}{\tan x}.\]", r"\cos x", [r"\cos(x)"],
     [r"\frac{\sin x}{\tan x}", r"\frac{2\sin x}{2\tan x}"]),
    ("Evaluate $(2+i)^2$.", "3+4i", ["4i+3"], ["(2+i)^2", "(2+i)(2+i)", "4+4i-1"]),
    ("Solve $4x - 1 = 11$.", "x = 3", ["3", "x=3.0"],
     ["4x - 1 = 11", "-1 + 4x = 11", "4x = 12", r"x = \frac{11+1}{4}"]),
    ("Write $3x - y = 2$ in slope-intercept form.", "y = 3x - 2", ["y = -2 + 3x"], ["3x - y = 2"]),
    ("Simplify the ratio 6:9.", "2:3", ["2 : 3"], ["6:9"]),
    ("Sort the numbers $8, 2, 5$.", "2, 5, 8", ["2,5,8"], ["8, 2, 5"]),
    (r"Simplify $(\sqrt{16}, 2^3)$.", "(4, 8)", ["x = 4, y = 8"], [r"(\sqrt{16}, 8)"]),
    ("A rhombus has $PQ = 9$. Find $QR$.", "9", ["QR = 9"], ["PQ = 9"]),
    # The answer may stand in the question, and need not be worked out where the question did not give it.
    (r"Which is smaller, $\frac47$ or $\frac59$?", r"\frac59", ["5/9"], []),
    ("Which is greater: $2^9$ or $9^2$?", "512", ["2^9", "2^{9} = 512"], []),
    (r"Find the largest of $\sqrt{12}$, $\pi$ and $3$.", r"2\sqrt3", [r"\sqrt{12}"], []),
    ("A coin shows heads with chance 0.5. What is the chance of tails?", r"\frac12", ["0.5"], []),
    ("Find the median of 4, 9 and 11.", "9", ["9.0", "x = 9"], []),
    ("One root of a perfect square is $x = 6$. Find the other.", "6", ["x = 6"], []),
    (r"A square has a side of $2\sqrt3$. How long is the next?", r"2\sqrt{3}", [r"2 \sqrt 3", r"\sqrt{12}"], []),
    ("How many strings of 12 bits are there?", "4096", ["2^{12}"], []),
    ("In how many ways can 3 of 8 runners be picked?", "56", [r"\binom83"], []),
    ("In how many orders can 6 books stand?", "720", ["6!"], []),
    ("Ben shares 6 pies among 4 people. How much does each get?", "1.5", [r"\frac64", r"1\frac12"], []),
    ("Who is older, Ana or Bo? Write the name.", "Ana", [r"\text{ana}"], []),
]  # fmt: skip


def boxed(answer):
    return rf"So it is $\boxed{{{answer}}}$."


@pytest.mark.parametrize(("question", "gold", "right", "undone"), CASES, ids=[case[0] for case in CASES])
def test_the_question_decides_which_forms_of_the_gold_answer_it(question, gold, right, undone):
    assert [answer for answer in [*right, *undone] if not MATH.grade(gold, boxed(answer))] == []
    assert [answer for answer in [gold, *right] if not MATH.grade(gold, boxed(answer), question)] == []
    assert [answer for answer in undone if MATH.grade(gold, boxed(answer), question)] == []


def test_a_sum_to_work_out_is_not_its_own_answer():
    total = r"\sum_{k=1}^{10} k"
    assert MATH.grade("55", boxed(total), "How many handshakes have eleven people?")
    assert not MATH.grade("55", boxed(total), f"Compute ${total}$.")


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.integers(2, 99), min_size=3, max_size=3), st.sampled_from("+-"), st.sampled_from(["{}", "${}$"]))
def test_only_the_value_answers_a_calculation(numbers, sign, markup):
    first, second, third = numbers
    product, last = first * second, int(f"{sign}{third}")
    task, gold = f"{first} * {second} {sign} {third}", str(product + last)
    question = f"What is {markup.format(task)}?"
    assert MATH.grade(gold, boxed(f"{task} = {gold}"), question)
    for undone in (task, f"{last} + {second} * {first}", f"{product} {sign} {third}"):
        assert MATH.grade(gold, boxed(undone)) and not MATH.grade(gold, boxed(undone), question)


def test_caspo_grade_reads_the_question(caspo, tmp_path):
    row = {"gold": "64", "response": boxed("4^3")}
    (tmp_path / "rows.jsonl").write_text(f"{json.dumps(row)}\n{json.dumps(row | {'question': 'Compute $4^3$.'})}\n")
    status, output, _ = caspo("grade", tmp_path / "rows.jsonl")
    assert (status, [json.loads(line)["correct"] for line in output.splitlines()]) == (0, [True, False])
