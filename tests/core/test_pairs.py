from collections import Counter
from dataclasses import replace

from caspo.core.records import Solution, Span, Step
from caspo.method.pairs import build_pairs
from caspo.recipe.schema import PairSettings

SURE = Step("sure", [10], 0.1, 0.9, Span("other", [11]), "correct")
UNSURE = Step("unsure", [20, 21], 0.9, 0.4, Span("other", [20, 22]), "correct")
WRONG = Step("wrong", [30], 0.1, 0.9, label="wrong", correction=Span("right", [31]))
LATER = Step("later", [40], 0.9, 0.1, Span("other", [41]))


def pairs_of(*solutions, max_length=100, **settings):
    made = [Solution("p", number, [1, 2], list(steps), "end") for number, steps in enumerate(solutions)]
    outcomes = Counter()
    return list(build_pairs(made, 0.5, PairSettings(**settings), max_length, outcomes)), outcomes


def test_the_three_cases_and_nothing_after_an_error():
    pairs, outcomes = pairs_of([SURE, UNSURE, WRONG, LATER])
    assert [(pair.kind, pair.prefix_ids, pair.chosen_ids, pair.rejected_ids) for pair in pairs] == [
        ("unsure", [1, 2, 10], [20, 21], [20, 22]),
        ("wrong", [1, 2, 10, 20, 21], [31], [30]),
    ]
    assert outcomes == {"confident": 1, "unsure": 1, "wrong": 1, "after_error": 1}


def test_unknown_and_uncorrected_steps_are_counted_and_give_no_pair():
    same = replace(WRONG, token_ids=[32], correction=Span("wrong\n", [33]))
    pairs, outcomes = pairs_of([replace(UNSURE, label="unknown")], [replace(WRONG, correction=None)], [same])
    assert (pairs, outcomes) == ([], {"unknown": 1, "no_correction": 2})


def test_an_alternative_that_is_also_correct_can_be_dropped():
    step = replace(UNSURE, alternative_label="correct")
    assert pairs_of([step]) == ([], {"correct_alternative": 1})
    assert len(pairs_of([step], drop_correct_alternatives=False)[0]) == 1


def test_an_alternative_makes_a_pair_only_if_it_was_found_wrong_or_was_not_judged():
    unknown = replace(UNSURE, alternative_label="unknown")
    assert pairs_of([unknown]) == ([], {"unknown": 1})
    assert pairs_of([unknown], drop_correct_alternatives=False)[1] == {"unsure": 1}
    assert pairs_of([replace(UNSURE, alternative_label="wrong")])[1] == pairs_of([UNSURE])[1] == {"unsure": 1}


def test_samples_that_share_a_step_give_its_pair_once():
    assert pairs_of([UNSURE, SURE], [UNSURE, WRONG])[1] == {"unsure": 1, "confident": 1, "wrong": 1}


def test_an_overlong_pair_is_dropped_and_counted_and_never_cut():
    pairs, outcomes = pairs_of([UNSURE, WRONG], max_length=4)
    assert [pair.chosen_ids for pair in pairs] == [[20, 21]]
    assert outcomes == {"unsure": 1, "too_long": 1}


def test_a_tail_is_only_what_is_known_to_be_right_and_gives_way_to_the_length_limit():
    def tails(steps, correct, max_length=100, wanted=True):
        solution = Solution("p", 0, [1, 2], steps, "end", correct=correct)
        pairs = build_pairs([solution], 0.5, PairSettings(tails=wanted), max_length, Counter())
        return [pair.tail_ids for pair in pairs]

    corrected = replace(WRONG, correction=Span("right", [31], [50, 51]))
    assert tails([UNSURE, corrected, LATER], False) == [[], [50, 51]]
    assert tails([UNSURE, SURE], True) == [[10]]
    assert tails([UNSURE, replace(SURE, label="unknown")], True) == [[]]
    assert tails([corrected], False, max_length=4) == tails([corrected], False, wanted=False) == [[]]
