import pytest
from hypothesis import given
from hypothesis import strategies as st

from caspo.core.records import Attempt, Branch, Problem
from caspo.data.splits import at_most, split_problems
from caspo.evaluation import metrics
from caspo.recipe.data import DataSettings

PROBLEMS = [Problem(str(number), f"What is ${number} + 0.5$?", str(number)) for number in range(50)]


@given(st.permutations(PROBLEMS), st.integers(0, 99))
def test_splits_share_nothing_and_validation_depends_on_neither_seed_nor_order(problems, seed):
    splits, other = split_problems(problems, [], DataSettings(), seed), split_problems(PROBLEMS, [], DataSettings(), 0)
    assert sorted(splits.train + splits.validation + splits.held_out, key=PROBLEMS.index) == PROBLEMS
    assert (splits.validation, splits.held_out) == (other.validation, other.held_out)
    assert len(splits.validation) == len(splits.held_out) == 10


def test_repeats_and_test_problems_are_dropped_with_their_reason():
    repeats = [Problem("a", "what is 1+0.5", "1"), Problem("b", "What is \\(2 + 0.5\\).", "3")]
    splits = split_problems(PROBLEMS + repeats, [Problem("t", "WHAT IS 3 + 0.5?", "3")], DataSettings(test=["t"]), 0)
    assert {each.id: each.reason for each in splits.dropped} == {
        "3": "in a test set",
        "a": "repeated",
        "b": "repeated with another answer",
    }
    assert (len(splits.train), splits.held_out) == (40, [])


def test_a_test_question_leaves_training_however_it_is_typed_and_a_different_one_stays():
    mixed, improper = Problem("m", "Halve 3 1/4.", "13/8"), Problem("i", "Halve 31/4.", "31/8")
    typed = Problem("typed", "Ann's share is $\\frac{2}{3}$. Halve it.", "1/3")
    tests = [Problem("t", "Ann’s share is \\(\\dfrac23\\). Halve it", "1/3")]
    splits = split_problems([mixed, improper, typed], tests, DataSettings(test=["t"]), 0)
    assert [(each.id, each.reason) for each in splits.dropped] == [("typed", "in a test set")]
    assert {*splits.train, *splits.validation} == {mixed, improper} and splits.train


def test_validation_problems_are_those_that_earlier_releases_chose():
    questions = [f"Jo’s $\\dfrac{{{number}}}{{7}}$ of 2 1/2 m² is?" for number in range(25)]
    splits = split_problems([Problem(str(id_), text, "1") for id_, text in enumerate(questions)], [], DataSettings(), 0)
    assert [problem.id for problem in splits.validation] == ["10", "7", "17", "19", "20"]


def test_a_limit_samples_the_whole_set_and_a_larger_one_keeps_the_same_problems():
    assert set(at_most(PROBLEMS, 5)) < set(at_most(PROBLEMS, 10)) != set(PROBLEMS[:10])
    assert at_most(PROBLEMS, None) == PROBLEMS


def test_intervals():
    assert metrics.wilson_interval(0.5, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    assert metrics.wilson_interval(0, 10) == pytest.approx((0, 0.2775), abs=1e-4)
    difference, interval = metrics.paired_difference([1] * 20 + [0] * 80, [0] * 5 + [1] * 35 + [0] * 60)
    assert (difference, *interval) == pytest.approx((0.15, 0.0533, 0.2408), abs=1e-4)
    assert metrics.paired_difference([1] * 4, [1] * 4)[1][0] < -0.3


def test_calibration_error_and_auc():
    assert metrics.calibration_error([0.95, 1.0, 0.2, 0.2], [1, 0, 0, 0]) == pytest.approx((0.475 + 0.2) / 2)
    steps = [(0.9, "correct"), (0.5, "correct"), (0.5, "wrong"), (0.1, "wrong"), (1.0, "unknown")]
    assert (metrics.step_auc(steps), metrics.step_auc(steps[:2])) == (0.875, None)


@pytest.mark.parametrize(
    ("right", "finished", "worse"), [(48, 100, False), (30, 100, True), (50, 85, False), (50, 55, True)]
)
def test_a_round_is_clearly_worse_only_beyond_chance(right, finished, worse):
    def attempts(right, finished):
        branches = [[Branch([], "finished" if index < finished else "truncated", "1", 1, 1)] for index in range(100)]
        return [Attempt("p", "1", 1, 1, each, 0, float(index < right)) for index, each in enumerate(branches)]

    assert metrics.clearly_worse(attempts(50, 100), attempts(right, finished)) == worse
