import asyncio

import pytest

from caspo.core.records import Problem, Span
from caspo.critics.corrections import correction_in, finished
from caspo.critics.written import written_step
from caspo.recipe.schema import StepSettings
from tests.scripted import scripted_solver, solution_of

EGGS = Problem("p", "The cook has 30 eggs, buys 5 and sells 12. How many are left?", "23")
STEP = "After selling, 35 - 12 = 23 are left."


def read(codec, reply, problem=EGGS, index=1, **settings):
    solution = solution_of(scripted_solver(codec, {}), "30 + 5 = 35\nSo 35 - 12 = 99\n\\boxed{99}")
    return correction_in(reply, problem, solution, index, codec, StepSettings(**settings))


@pytest.mark.parametrize("delimiter", ["line", "blank-line"])
@pytest.mark.parametrize(
    "reply",
    [
        "{}",
        "Sure! Here is the corrected step:\n\n{}",
        "Certainly. {}",
        "Of course, happy to help.\n{}",
        "Bien sûr ! Voici l'étape :\n\n{}",
        "**Corrected step:** {}",
        "### Corrected Step 2\n{}",
        "The student took 12 from 35 and got 99. That is off.\n\nThe correct step is: {}",
        'The student should have written:\n\n"{}"',
        "I apologize for the mistake. {} I hope this helps!",
        "<think>Maybe 35 - 12 = 24?\n\nNo.</think>\n\n{}",
        "Hmm, 35 - 12 = 24?\n</think>\nHere's my attempt:\n```text\n{}\n```",
        "Here's what went wrong: they got 99.\n\nCorrected step: {}",
        "{}\n\nHere is why: 12 were sold.",
        "> {}",
        "30 + 5 = 35\n\n{}",
        "{}\n\nThen we box it.\n\nLet me know if you need more.",
    ],
)
def test_only_the_step_is_taken_from_a_reply(tiny_codec, reply, delimiter):
    found = read(tiny_codec, reply.format(STEP), delimiter=delimiter)
    assert found.text == tiny_codec.decode(found.token_ids) == STEP + StepSettings(delimiter=delimiter).separator


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        ("Now the cook sells 12. That leaves 35 - 12 = 23.", "Now the cook sells 12. That leaves 35 - 12 = 23.\n\n"),
        ("Take off what she sells:\n\n\\[\n35 - 12 = 23\n\\]", "Take off what she sells:\n\\[\n35 - 12 = 23\n\\]\n\n"),
        ("Here is a ratio of 35:12, and 35 - 12 = 23.", "Here is a ratio of 35:12, and 35 - 12 = 23.\n\n"),
        ("35 - 12 = \\boxed{23}", "35 - 12 = \\boxed{23}"),
    ],
)
def test_a_steps_own_prose_is_kept(tiny_codec, reply, text):
    assert read(tiny_codec, reply).text == text


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("", "no step"),
        ("Sure! Here is the corrected step:", "no step"),
        ("<think>It should be 35 - 12 = 23", "no step"),
        ("As the reference says, 23.", "no step"),
        ("The student wrote 99 by mistake. 35 - 12 = 23", "speaks of the review"),
        ("So 35 - 12 = 99", "repeats the wrong step"),
        ("35 - 12 = 24", "false calculation"),
        ("35 - 12 = 22, so \\boxed{23}", "false calculation"),
        ("So \\boxed{24}", "wrong answer"),
        ("The answer is \\boxed{23}.", "no working"),
        ("There are 23 left.", "no working"),
        ("1 + " * 200 + "1", "longer than"),
    ],
)
def test_a_reply_that_is_unfit_to_train_on_gives_the_reason(tiny_codec, reply, reason):
    assert reason in read(tiny_codec, reply)


def test_a_correction_may_box_an_answer_that_the_earlier_steps_reached(tiny_codec):
    found = read(tiny_codec, "The answer is \\boxed{35}.", Problem("p", "Add 30 and 5.", "35"))
    assert found.token_ids == [*tiny_codec.encode("The answer is \\boxed{35}."), tiny_codec.end_id]


def test_a_correction_may_speak_of_a_student_if_the_problem_does(tiny_codec):
    reply = "Each student gets 35 - 12 = 23."
    assert read(tiny_codec, reply, Problem("p", "How many for each student?", "23")).text == reply + "\n\n"
    assert not isinstance(read(tiny_codec, reply), Span)


def test_a_correction_stands_only_if_the_policy_goes_on_from_it_soundly_to_the_right_answer(tiny_codec):
    ways = {"a\nb\nc\n\\boxed{7}": 1, "a\nd\n\\boxed{9}": 1, "a\ne\n3 + 5 = 7\n\\boxed{7}": 1}
    solver = scripted_solver(tiny_codec, ways)

    def finish(text, last=False):
        correction = written_step(text, last, tiny_codec, solver.recipe.steps)
        return asyncio.run(finished(solver, solution_of(solver, "a\nx\n\\boxed{8}"), 1, correction))

    assert finish("\\boxed{7}", last=True).tail_ids == solver.policy.engine.requests == []
    assert finish("b").tail_ids == [*tiny_codec.encode("c\n\\boxed{7}"), tiny_codec.end_id]
    assert "did not reach" in finish("d")
    assert "false calculation" in finish("e")
