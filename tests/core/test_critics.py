import asyncio
import re

import pytest

from caspo.core.records import Problem, Span
from caspo.critics.protocol import review
from caspo.critics.reference import ReferenceLabeller
from caspo.critics.rollout import RolloutLabeller
from caspo.data.word_problems import word_problems
from caspo.grading.reference import Reference
from caspo.grading.worked_solutions import worked_solution
from tests.scripted import scripted_solver, solution_of

SUM = Problem(
    "p",
    "The cook has 30 eggs, buys 5, is 9 miles from home and sells 12. How many are left?",
    "23",
    "30 + 5 = 35\n35 - 12 = 23\nThe answer is \\boxed{23}.",
)
PRODUCT = Problem(
    "q",
    "4 bags hold 6 eggs each. 5 break. How many are left?",
    "19",
    "There are 4*6=<<4*6=24>>24.\nSo 24-5=<<24-5=19>>19 are left.\n#### 19",
)


def labels(solution):
    return [step.label for step in solution.steps]


@pytest.mark.parametrize(
    ("problem", "text", "expected"),
    [
        (SUM, "30 + 5 = 35\n35 - 12 = 23\n\\boxed{23}", "correct correct correct"),
        (SUM, "30 - 12 = 18\n18 + 5 = 23\n\\boxed{23}", "correct correct correct"),
        (SUM, "12 - 5 = 7\n30 - 7 = 23\n\\boxed{23}", "correct correct correct"),
        (SUM, "30 + 5 = 36\n36 - 12 = 24\n\\boxed{24}", "wrong"),
        (SUM, "30 + 5 = 35\n35 + 12 = 47\n\\boxed{47}", "correct wrong"),
        (SUM, "30 + 5 = 35\n35 - 9 = 26\n26 - 12 = 14\n\\boxed{14}", "correct wrong"),
        (SUM, "30 + 5 = 35\n\\boxed{35}", "correct wrong"),
        (SUM, "9 + 9 = 18\n30 + 5 = 35\n35 - 12 = 23\n\\boxed{23}", "unknown correct correct correct"),
        (SUM, "Think about eggs.\n\\boxed{4}", "unknown unknown"),
        (PRODUCT, "6 \\times 4 = 24\n24 - 5 = 19\n\\boxed{19}", "correct correct correct"),
        (PRODUCT, "3 * 6 = 18\n18 + 1 = 19\n\\boxed{19}", "unknown unknown correct"),
        (PRODUCT, "4 * 6 = 28\n\\boxed{23}", "wrong"),
        (PRODUCT, "12 * 2 = 24\n\\boxed{24}", "unknown unknown"),
        (SUM, "A loss of 7, so 30 - 7 = 23\n23 + 9 = 32\n\\boxed{32}", "unknown wrong"),
    ],
)
def test_the_reference_critic_accepts_other_routes_and_never_guesses(problem, text, expected):
    assert Reference(problem).labels(text.splitlines(keepends=True)) == expected.split()


def test_the_generators_solutions_are_correct_and_any_changed_result_is_caught():
    for problem in word_problems("test")[:200]:
        lines = problem.solution.splitlines(keepends=True)
        assert Reference(problem).labels(lines) == ["correct"] * len(lines)
        lines[1] = re.sub(r"\d+$", lambda found: str(int(found[0]) + 1), lines[1])
        assert Reference(problem).labels(lines) == ["correct", "wrong"]


@pytest.mark.parametrize(
    ("problem", "text", "correction", "ends"),
    [
        (SUM, "30 + 5 = 35\n35 - 12 = 22\n\\boxed{22}", "35 - 12 = 23\n", False),
        (SUM, "30 + 5 = 35\n35 - 12 = 23\n23 - 9 = 14\n\\boxed{14}", "The answer is \\boxed{23}.", True),
        (PRODUCT, "4 * 6 = 28\n\\boxed{23}", "There are 4*6=24.\n", False),
    ],
)
def test_a_correction_ends_in_the_end_token_only_where_the_solution_ends(tiny_codec, problem, text, correction, ends):
    solver = scripted_solver(tiny_codec, {})
    critic = ReferenceLabeller(problem, tiny_codec, solver.recipe.steps)
    found = asyncio.run(critic.label(solution_of(solver, text))).correction
    assert found.text == tiny_codec.decode(found.token_ids) == correction
    assert [token for token in found.token_ids if token in tiny_codec.end_ids] == [tiny_codec.end_id] * ends
    assert tiny_codec.decode(found.token_ids + found.tail_ids).endswith(f"\\boxed{{{problem.answer}}}.")
    assert (found.token_ids + found.tail_ids)[-1] == tiny_codec.end_id


def test_a_step_cut_off_in_the_middle_of_a_number_is_not_called_wrong(tiny_codec):
    solver = scripted_solver(tiny_codec, {})
    critic = ReferenceLabeller(SUM, tiny_codec, solver.recipe.steps)
    assert asyncio.run(critic.label(solution_of(solver, "30 + 5 = 35\n35 - 12 = 2", False))).labels == [
        "correct",
        "unknown",
    ]


def test_worked_solutions_lose_their_calculator_notes_and_gain_a_box():
    assert worked_solution(PRODUCT, "\n") == "There are 4*6=24.\nSo 24-5=19 are left.\nThe answer is \\boxed{19}."


@pytest.mark.parametrize("first_wrong", range(8))
def test_rollouts_bisect_to_the_first_wrong_step_and_correct_it_with_the_policys_own(tiny_codec, first_wrong):
    good = [f"g{index}\n" for index in range(8)]
    bad = "".join(good[:first_wrong] + [f"b{index}\n" for index in range(first_wrong, 8)]) + "\\boxed{9}"
    solver = scripted_solver(tiny_codec, {"".join(good) + "\\boxed{7}": 0.7, bad: 0.3})
    solution = solution_of(solver, bad)
    reviewed = asyncio.run(review(RolloutLabeller(solver, [solution], 1), solution, True))
    assert labels(reviewed) == ["correct"] * first_wrong + ["wrong"] + [None] * (8 - first_wrong)
    tail = [*tiny_codec.encode("".join(good[first_wrong + 1 :]) + "\\boxed{7}"), tiny_codec.end_id]
    assert reviewed.steps[first_wrong].correction == Span(good[first_wrong], tiny_codec.encode(good[first_wrong]), tail)
    assert len({tuple(request.prompt_ids) for request in solver.policy.engine.requests}) <= 5


def test_rollouts_say_unknown_if_the_answer_is_never_reached_and_cost_nothing_if_it_was(tiny_codec):
    solver = scripted_solver(tiny_codec, {"a\n\\boxed{9}": 1})
    right, wrong = solution_of(solver, "b\n\\boxed{7}"), solution_of(solver, "a\n\\boxed{9}")
    assert asyncio.run(RolloutLabeller(solver, [right], 1).label(right)).labels == ["correct", "correct"]
    assert not solver.policy.engine.requests
    assert asyncio.run(RolloutLabeller(solver, [wrong], 1).label(wrong)).labels == ["unknown", "unknown"]
