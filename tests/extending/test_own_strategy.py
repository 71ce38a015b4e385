import asyncio
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from caspo.core.errors import CaspoError
from caspo.core.records import text_of
from caspo.inference.attempts import scored_attempt
from caspo.inference.strategies.strategy import fingerprint_of, short_name
from caspo.recipe.builtin import STRATEGIES
from caspo.recipe.load import build_recipe
from caspo.stages.checks import check_plugins
from tests.scripted import scripted_solver

EXAMPLE = f"{Path(__file__).parents[2]}/examples/strategy.py:second_thoughts"
SCRIPT = {"a\nb\n\\boxed{9}": 0.1} | {f"a\n{letter}\n\\boxed{{7}}": 0.09 for letter in "cdefghijkl"}
FULL = """
from caspo.inference.strategies.strategy import Strategy, branch_of

async def explore(solver):
    return [branch_of(solver, await solver.sample([]))]

mine = Strategy(explore, settings=("search.paths",))
"""


def attempt(codec, strategy, script=SCRIPT):
    return asyncio.run(scored_attempt(scripted_solver(codec, script), strategy))


def test_a_function_draws_the_samples_of_self_consistency_and_new_ones_on_each_call(tiny_codec, code):
    kind = code("async def mine(question, model):\n    return await model.sample(4) + await model.sample(6)")
    assert attempt(tiny_codec, kind) == attempt(tiny_codec, "self-consistency")


def test_one_returned_solution_is_the_answer_and_every_drawn_token_counts(tiny_codec, code):
    kind = code("""
        async def mine(question, model):
            assert question == "What is 3 + 4?"
            return next(each for each in await model.sample() if each.answer == "7" and each.finished)
    """)
    made = attempt(tiny_codec, kind)
    assert (made.answer, made.score, len(made.branches)) == ("7", 1, 1)
    assert made.generated_tokens == attempt(tiny_codec, "self-consistency").generated_tokens


def test_the_example_thinks_again_only_from_a_doubtful_step(tiny_codec):
    made = attempt(tiny_codec, EXAMPLE)
    assert [text_of(branch.steps) in SCRIPT for branch in made.branches] == [True] * 5
    answers = [branch.answer for branch in made.branches]
    assert answers[0] == "9" and "7" in answers and made.answer == max(answers, key=answers.count)
    kept = len(made.steps[0].token_ids)
    assert made.generated_tokens == sum(len(s.token_ids) for each in made.branches for s in each.steps) - 4 * kept
    assert len(attempt(tiny_codec, EXAMPLE, {"a\n\\boxed{7}": 1}).branches) == 1


def test_a_strategy_object_has_its_settings_and_source_in_the_fingerprint(tiny_codec, code):
    assert attempt(tiny_codec, code(FULL)) == attempt(tiny_codec, "greedy")
    recipe = build_recipe({"model": "m"}, [], "test")
    first = fingerprint_of(code(FULL), recipe)
    assert first["search.paths"] == 10 and first != fingerprint_of(code(FULL + "# edited"), recipe)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("async def mine(question, model): return 1 / 0", "on problem p: ZeroDivisionError"),
        ("async def mine(question, model): return '7'", "on problem p: it returned '7'"),
        ("async def mine(question, model): return []", r"on problem p: it returned \[\]"),
        ("async def mine(question, model): await model.sample(1, -1)", "on problem p: a temperature must be"),
        (FULL.replace("[branch_of(solver, ", "[("), "on problem p: .* must return a list of one Branch"),
        (FULL.replace("settings=", "score=lambda *_: 7, settings="), "to score an attempt: .* from 0 to 1"),
    ],
)
def test_a_strategy_that_raises_or_returns_nonsense_is_named(tiny_codec, code, source, message):
    with pytest.raises(CaspoError, match=f"^The strategy .*own.py:mine failed {message}"):
        attempt(tiny_codec, code(source))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import absent_module", "could not be loaded"),
        ("def mine(question, model): ...", "must be an `async def"),
        ("async def mine(model): ...", r"must be a function of \(question, model\)"),
        (FULL.replace("search.paths", "search.pahts"), "must be a tuple of recipe keys.*pahts"),
    ],
)
def test_what_is_no_strategy_is_refused_before_any_work(caspo, code, tiny_model, source, message):
    kind = code(source)
    for evaluate in ({"strategies": [kind]}, {"extra": {"math500": [kind]}}):
        with pytest.raises(CaspoError, match=message):
            check_plugins(build_recipe({"model": "m", "evaluate": evaluate}, [], "test"))
    status, _, error = caspo("solve", "1 + 1?", "--model", tiny_model, "--strategy", kind)
    assert status == 2 and re.search(message, error)


def test_two_strategies_may_not_share_a_name(code):
    both = [code(FULL), code(FULL, "elsewhere/Own.py")]
    with pytest.raises(CaspoError, match=r"would share the name Own\.mine"):
        check_plugins(build_recipe({"model": "m", "evaluate": {"strategies": both}}, [], "test"))


@given(st.text(st.characters(exclude_characters="\n"), min_size=1), st.sampled_from(["greedy", "cat", "_é"]))
@settings(derandomize=True, deadline=None, database=None, max_examples=40)
def test_a_short_name_is_one_safe_word_that_no_built_in_has(path, function):
    name = short_name(f"{path}.py:{function}")
    assert re.fullmatch(r"[\w-]+\.\w+", name, re.ASCII) and name not in STRATEGIES
