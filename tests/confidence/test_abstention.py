import math
import random

import pytest

from caspo.method.abstention import RISK, answering_threshold, chance_of_so_few, fewest_answers


def outcomes(rng, count, error_at):
    return [(confidence := rng.random(), rng.random() >= error_at(confidence)) for _ in range(count)]


def test_the_binomial_tail():
    assert chance_of_so_few(0, 10, 0.1) == pytest.approx(0.9**10)
    assert chance_of_so_few(2, 5, 0.3) == pytest.approx(
        sum(math.comb(5, k) * 0.3**k * 0.7 ** (5 - k) for k in range(3))
    )
    assert chance_of_so_few(5000, 100_000, 0.05) == pytest.approx(0.5, abs=0.01)


def test_the_bound_holds_on_fresh_questions_and_still_lets_the_model_answer():
    """Confidence is uniform and calibrated, so the true error above a threshold t is (1 - t) / 2."""
    rng = random.Random(0)
    found = [answering_threshold(outcomes(rng, 500, lambda confidence: 1 - confidence), 0.2) for _ in range(200)]
    assert sum(each is not None and (1 - each) / 2 > 0.2 for each in found) <= RISK * len(found)
    assert sorted(1 - (each or 1) for each in found)[100] > 0.2  # half of what knowing the true error allows


def test_a_confidence_that_says_nothing_seldom_passes_even_just_above_the_limit():
    rng = random.Random(0)
    found = [answering_threshold(outcomes(rng, 400, lambda _: 0.101), 0.1) for _ in range(400)]
    assert sum(each is not None for each in found) <= RISK * len(found)


def test_too_few_answers_show_nothing_however_right():
    enough = [(0.5 + number / 1000, True) for number in range(fewest_answers(0.05))]
    assert answering_threshold(enough, 0.05) == 0.5
    assert answering_threshold(enough[1:], 0.05) is answering_threshold([], 0.05) is None


def test_a_threshold_does_not_part_equal_confidences_nor_take_in_missing_answers():
    assert answering_threshold([(0.9, True)] * 100 + [(0.9, False)] * 30, 0.05) is None
    assert answering_threshold([(0.9, True)] * 300 + [(0.0, False)], 0.05) == 0.9
