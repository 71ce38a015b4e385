import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from caspo.core.records import Step, Trace
from caspo.method import confidence
from caspo.method.loops import is_looping
from caspo.recipe.schema import ConfidenceSettings

PRODUCT, MEAN = ConfidenceSettings(), ConfidenceSettings(path="mean")


def step(text, entropy, length=1):
    return Step(text, list(range(length)), entropy, math.exp(-entropy))


def test_both_step_aggregates():
    trace = Trace([1, 2], [0.2, 0.6], [math.log(0.5), math.log(0.2)], [3, 4], [-2.0, -3.0])
    assert confidence.entropy_confidence(trace) == pytest.approx(math.exp(-0.4))
    assert confidence.probability_confidence(trace) == pytest.approx(0.1)


@given(st.lists(st.floats(0, 12), min_size=1, max_size=300))
def test_confidence_lies_above_0_and_at_most_at_1(values):
    trace = Trace([0] * len(values), values, [-value * 50 for value in values], [0] * len(values), values)
    assert 0 < confidence.entropy_confidence(trace) <= 1
    assert 0 < confidence.probability_confidence(trace) <= 1


def test_both_path_aggregates():
    steps = [step("a", 0.1, 3), step("b", 0.5, 1)]
    assert confidence.path_confidence(steps, PRODUCT) == pytest.approx(math.exp(-0.6))
    assert confidence.path_confidence(steps, MEAN) == pytest.approx(math.exp(-0.2))


@pytest.mark.parametrize("settings", [PRODUCT, MEAN])
def test_repeating_a_confident_step_earns_nothing(settings):
    steps = [step("first", 1.0), step("again", 0.1)]
    repeated = [*steps, step("again ", 0.0)]
    assert confidence.confidence_per_step(repeated, settings) == confidence.confidence_per_step(steps, settings)


def test_the_fitted_threshold_allows_for_depth_and_keeps_most_right_solutions():
    solutions = [[step(str(depth), number / 100) for depth in range(1 + number % 30)] for number in range(100)]
    assert confidence.fit_search_threshold(solutions, PRODUCT) == pytest.approx(math.exp(-0.94))
    assert confidence.fit_search_threshold([], PRODUCT) == 0


def test_loops_are_told_from_honest_repeats():
    assert is_looping([step("Then add 5 more.", 0)] * 3)
    assert is_looping([Step("", [9, 8, *[1, 2, 3] * 30], 0, 1)])
    assert not is_looping([step("So:", 0)] * 5 + [step("Then add 5 more.", 0)] * 2)
    assert not is_looping([Step("", [1] + [0] * 30, 0, 1)])


def test_a_fork_swaps_the_token_with_its_runner_up():
    trace = Trace([1, 2, 3], [0.1, 0.9, 0.2], [-0.1, -0.7, -0.2], [7, 8, 9], [-4.0, -0.8, -5.0])
    position = confidence.least_certain(trace, slice(0, 3))
    assert trace.fork(position) == Trace([1, 8], [0.1, 0.9], [-0.1, -0.8], [7, 2], [-4.0, -0.7])
