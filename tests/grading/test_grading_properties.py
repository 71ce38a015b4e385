import multiprocessing
import random
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest
import sympy

from caspo.grading import rule_named
from caspo.recipe.builtin import RULES

MATH = rule_named("math")
PIECES = (
    r"\frac \sqrt \boxed{ \text{ \sin \log_ \binom \pi \infty \pm \cup \le \approx \{ \} \\ \overline \mathbb{R} \% "
    r"\begin{pmatrix} \end{pmatrix} \setminus \ne \in \ldots \lfloor \rfloor \max( ( ) [ ] { } ^ _ ! | , , : = = < + - "
    r"/ * & $ . ' 0 0 1 2 3.5 1e9 10 x y e i f( A or and cm hours million yes Answer: ° ² ½ ٣"
    " <think> </think> ``` 答案是 或 。 米"
)


def grade_math(pair):
    return MATH.same(*pair)


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_no_text_raises():
    rng, pieces = random.Random(0), [*PIECES.split(), " ", " ", " ", "\n", "\0", "\ud800"]
    for _ in range(1000):
        gold, answer = ("".join(rng.choices(pieces, k=rng.randint(0, 7))) for _ in range(2))
        for rule in map(rule_named, RULES):
            assert type(rule.grade(gold, answer)) is bool
            assert type(rule.grade(gold, rf"\boxed{{({gold})}}", f"Simplify ${answer}$ or {gold}.")) is bool
            assert type(rule.same(gold, answer)) is bool


@pytest.mark.parametrize(
    "unit", ["(", "{", "9^", "9!", "-", "1,", "x=", r"\sqrt", r"\boxed{", r"\text{", r"\pm1", "9", " ", "$", "a ", "["]
)
def test_degenerate_repetition_is_refused(unit):
    for repeats in (200, 1400 // len(unit), 20_000):
        for rule in map(rule_named, RULES):
            for response in (rf"\boxed{{{unit * repeats}2}}", f"Answer: {unit * repeats}2"):
                assert not rule.grade("7", response)


def random_formula(rng, depth):
    if depth == 0:
        return rng.choice([*sympy.symbols("x y"), sympy.pi, sympy.Rational(rng.randint(1, 9), rng.randint(1, 4))])
    left, right = random_formula(rng, depth - 1), random_formula(rng, rng.randrange(depth))
    return rng.choice([left + right, left - 2 * right, left * right, left**2, sympy.sin(left), left / (right**2 + 1)])


def test_a_formula_equals_its_expansion_and_no_neighbour():
    rng = random.Random(0)
    for _ in range(60):
        formula = random_formula(rng, 3)
        gold = sympy.latex(formula)
        assert MATH.same(gold, sympy.latex(sympy.expand(formula))), gold
        assert not MATH.same(gold, sympy.latex(formula + sympy.Rational(1, 10**9))), gold


def test_threads_and_worker_processes_agree():
    pairs = [(rf"\sin({n}+x)", rf"\sin {n}\cos x+\cos {n - n % 2}\sin x") for n in range(40)]
    expected = [n % 2 == 0 for n in range(40)]
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as workers:
        assert list(workers.map(grade_math, pairs)) == expected
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(grade_math, pairs)) == expected


def test_importing_loads_no_mathematics_library():
    script = "import sys, caspo.grading; print({'sympy', 'mpmath', 'math_verify'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
