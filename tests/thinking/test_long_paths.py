import asyncio
import math
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from caspo.core.records import Step, Trace
from caspo.method.confidence import confidence_per_step, path_confidence
from caspo.method.loops import is_looping
from caspo.method.pairs import build_pairs
from caspo.method.path import Steps
from caspo.recipe.load import build_recipe
from caspo.recipe.schema import ConfidenceSettings
from caspo.runs.run import Run
from caspo.store.artifacts import Store
from tests.long_solutions import JOBS, long_solver
from tests.scripted import scripted_solver

PRODUCT = ConfidenceSettings()
FRAGMENTS = st.lists(st.sampled_from(["a", " b", "\n", "\n\n", "$$", "```", "# ", "答案", "</think>"]), max_size=25)


def step(text, confidence=0.5):
    return Step(text, [1], 0.1, confidence)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(FRAGMENTS, st.sampled_from(["line", "blank-line"]), st.integers(2, 12), st.integers(5, 60))
def test_a_path_grown_step_by_step_has_the_steps_of_the_whole(codec_of, fragments, delimiter, longest, max_tokens):
    overrides = f"steps.delimiter={delimiter}", f"steps.max_tokens={longest}"
    solver = scripted_solver(codec_of("qwen3_5_think"), {"".join(fragments): 1}, *overrides, max_tokens=max_tokens)

    async def grown():
        trace, steps, finish = Trace(), Steps(), "stop"
        while finish == "stop":
            steps, finish = await solver.advance(trace, steps)
        return list(steps), solver.steps((await solver.sample([])).trace)

    in_steps, whole = asyncio.run(grown())
    assert in_steps == whole


def test_paths_that_share_a_beginning_do_not_disturb_each_other():
    start = Steps([step("a")])
    left, right = start.plus([step("b", 0.1)]), start.plus([step("a"), step("c", 0.2)])
    assert [path_confidence(each, PRODUCT) for each in (left, right, start)] == pytest.approx([0.05, 0.1, 0.5])
    assert [each.text for each in right[1:]] == ["a", "c"] and start[-1] == step("a")


@pytest.mark.parametrize("job", JOBS)
def test_each_token_is_rendered_a_few_times_however_long_the_solution(tiny_codec, monkeypatch, job):
    solver, plain, rendered = long_solver(tiny_codec, 2000), tiny_codec.pieces, []

    def counted(*arguments, **options):
        rendered.append(len(pieces := plain(*arguments, **options)))
        return pieces

    monkeypatch.setattr(tiny_codec, "pieces", counted)
    made = JOBS[job](solver)
    assert 2000 < sum(rendered) < 4 * made.generated_tokens


def test_a_phrase_may_come_back_in_long_thinking_but_a_long_cycle_is_a_loop():
    cases = [step(f"Consider case {number}.") for number in range(60)]
    again = [step("Let me check that.")]
    assert not is_looping(again + cases[:20] + again + cases[20:40] + again + cases[40:] + again)
    assert is_looping(cases * 3) and not is_looping(cases * 2)


def test_confidence_per_step_survives_a_product_too_small_for_a_float():
    assert confidence_per_step([step(str(number), 0.01) for number in range(400)], PRODUCT) == pytest.approx(0.01)


def test_no_pair_is_too_long_by_default_unless_the_run_began_under_the_former_default(tiny_codec, tmp_path):
    solver = long_solver(tiny_codec, 2500)
    solution = JOBS["alternatives"](solver).solutions[0]
    solution = replace(solution, steps=[replace(each, label="correct") for each in solution.steps])
    run, outcomes = Run(build_recipe({"model": "any"}, [], ""), Store(str(tmp_path))), Counter()
    pairs = list(build_pairs([solution], None, run.recipe.pairs, run.max_length or math.inf, outcomes))
    assert len(pairs[-1].prefix_ids) > 2400 and not outcomes["too_long"]
    with run.store.job("round-1/pair", {"train.max_length": 2048}).drafting() as draft:
        draft.write("pairs", [])
    assert run.store.job("round-1/pair", run.settings("train.max_length")).done() and run.max_length == 2048
