import asyncio
import math
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from caspo.core.records import Solution, Trace
from caspo.inference.forks import review_by_forks
from caspo.method.forks import Graded, mend
from caspo.method.pairs import at_the_fork, build_pairs
from tests.scripted import scripted_solver

RIGHT = "So\n3 + 4 = 7\n\\boxed{7}"
SLIP = "So\n3 + 4 = 8\n\\boxed{8}"
LUCKY = "So\n3 + 4 = 8\n\\boxed{7}"


def reviewed(solver):
    """The labelled greedy solution, the forks tried, and the pairs."""

    async def review():
        trace = (await solver.sample([])).trace
        greedy = Solution("p", 0, solver.prompt_ids, solver.steps(trace), "end", None, solver.is_right(trace.token_ids))
        return await review_by_forks(solver, greedy, trace)

    solution, tried = asyncio.run(review())
    return solution, tried, list(build_pairs([solution], None, solver.recipe.pairs, 1000, Counter()))


def test_a_wrong_solution_is_mended_at_its_likeliest_fork_that_reaches_the_answer(tiny_codec):
    solver = scripted_solver(tiny_codec, {SLIP: 0.4, "Then\n\\boxed{9}": 0.4 * 0.9, RIGHT: 0.1})
    solution, tried, (pair,) = reviewed(solver)
    assert [(round(fork.odds, 2), fork.right) for fork in tried] == [(0.72, False), (0.25, True)]
    assert [step.label for step in solution.steps] == ["correct", "wrong", None]
    assert (pair.kind, pair.prefix_text, pair.chosen_text, pair.rejected_text) == (
        "wrong",
        "So\n",
        "3 + 4 = 7\n",
        "3 + 4 = 8\n",
    )
    greedy_tokens = sum(len(step.token_ids) for step in solution.steps)
    assert solver.policy.engine.generated == greedy_tokens + sum(fork.generated_tokens for fork in tried)
    cut = at_the_fork(pair)
    assert (tiny_codec.decode(cut.chosen_ids), tiny_codec.decode(cut.rejected_ids)) == ("7", "8")
    assert (cut.prefix_ids + cut.chosen_ids + cut.tail_ids)[cut.prompt_length :] == [
        *tiny_codec.encode(RIGHT),
        tiny_codec.end_id,
    ]


def test_a_fork_of_a_fork_is_paired_where_it_leaves_the_greedy_solution(tiny_codec):
    solver = scripted_solver(tiny_codec, {"Then\n\\boxed{9}": 0.55, SLIP: 0.3, RIGHT: 0.15})
    _, tried, (pair,) = reviewed(solver)
    assert [fork.right for fork in tried] == [False, True]
    assert (pair.chosen_text, pair.rejected_text) == ("So\n", "Then\n")
    assert tiny_codec.decode(pair.chosen_ids + pair.tail_ids) == RIGHT


@pytest.mark.parametrize("greedy", [SLIP, LUCKY])
def test_a_false_calculation_is_mended_and_never_kept_whatever_the_answer(tiny_codec, greedy):
    solver = scripted_solver(tiny_codec, {SLIP: 0.4, LUCKY: 0.4, RIGHT: 0.1} | {greedy: 0.5})
    _, tried, (pair,) = reviewed(solver)
    assert (len(tried), pair.kind, pair.chosen_text) == (1, "wrong", "3 + 4 = 7\n")


def test_a_solution_that_no_fork_mends_is_unknown_and_costs_no_more_than_the_limit(tiny_codec):
    solver = scripted_solver(tiny_codec, {"Then\n\\boxed{9}": 0.55, SLIP: 0.3, RIGHT: 0.15}, "critic.forks.limit=1")
    solution, tried, pairs = reviewed(solver)
    assert ({step.label for step in solution.steps}, len(tried), pairs) == ({"unknown"}, 1, [])


@pytest.mark.parametrize(("other", "kinds"), [(0.2, ["unsure"]), (0.002, [])])
def test_a_right_solution_is_preferred_at_its_closest_call_with_no_more_tokens(tiny_codec, other, kinds):
    solver = scripted_solver(tiny_codec, {RIGHT: 1 - other, SLIP: other})
    _, tried, pairs = reviewed(solver)
    assert ([pair.kind for pair in pairs], tried, len(solver.policy.engine.requests)) == (kinds, [], 1)
    for pair in pairs:
        assert (pair.chosen_text, pair.rejected_text) == ("3 + 4 = 7\n", "3 + 4 = 8")
        assert tiny_codec.decode(pair.tail_ids) == "\\boxed{7}"


@settings(derandomize=True, max_examples=40)
@given(st.lists(st.floats(0.01, 0.99), min_size=1, max_size=5), st.integers(1, 8))
def test_forks_are_distinct_and_come_in_the_order_of_their_odds(odds, limit):
    """Token 0 is always the likeliest, and token 1 has the given odds at each position."""
    greedy = Trace([0] * len(odds), [0.0] * len(odds), [0.0] * len(odds), [1] * len(odds), list(map(math.log, odds)))

    async def finish(begun):
        return Graded(begun + greedy[len(begun) :], False, len(odds))

    tried = asyncio.run(mend(Graded(greedy, False, len(odds)), finish, limit))
    subsets = [[each for at, each in enumerate(odds) if number >> at & 1] for number in range(1, 2 ** len(odds))]
    assert [fork.odds for fork, _ in tried] == pytest.approx(sorted(map(math.prod, subsets), reverse=True)[:limit])
    assert len({tuple(outcome.trace.token_ids) for _, outcome in tried}) == len(tried)
