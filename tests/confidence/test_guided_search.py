import asyncio
import math
from dataclasses import replace

import pytest

from caspo.core.errors import CaspoError
from caspo.inference.answering import answer
from caspo.inference.attempts import scored_attempt
from caspo.inference.policy import Solver
from caspo.method.fitted import StepModel, sigmoid
from tests.calibrated import calibration_with
from tests.scripted import scripted_solver

CALIBRATION = calibration_with([0.0])
STERN = calibration_with([0.0], whole=StepModel([0] * 4, -22, scale=5))  # one bad step in eight sinks a solution


def calibrated(solver, score, calibration=CALIBRATION):
    """`score` gives each token one, from the text of its line before it."""
    engine, plain = solver.policy.engine, solver.policy.engine.generate

    async def generate(request):
        completion = await plain(request)
        ids = request.prompt_ids[len(solver.prompt_ids) :] + completion.trace.token_ids
        ends = range(len(ids) - len(completion.trace), len(ids))
        scores = [score(solver.codec.decode(ids[:end]).rpartition("\n")[2]) for end in ends]
        return replace(completion, trace=replace(completion.trace, scores=scores))

    engine.generate = generate
    return Solver(replace(solver.policy, calibration=calibration), solver.problem, solver.max_tokens)


def eight_long_steps(slip, repair):
    """The wording of each of the first four steps is a near tie, and the fifth seldom comes out right."""
    solutions = {}
    for wording in range(16):
        for fifth, chance, result in ((slip, 0.97, 9), (repair, 0.03, 7)):
            openings = ["ab"[wording >> step & 1] for step in range(4)] + [fifth, "f", "g", "h"]
            lines = [f"{opening} {step}" + " z" * 18 for step, opening in enumerate(openings)]
            solutions["\n".join(lines) + f" \\boxed{{{result}}}"] = chance * 0.9 ** wording.bit_count()
    return solutions


def cat(solver):
    return asyncio.run(scored_attempt(solver, "cat"))


def test_a_false_calculation_in_the_fifth_of_eight_long_steps_is_repaired_at_once(tiny_codec):
    solutions = eight_long_steps("3 + 4 = 9.", "3 + 4 = 7.")
    found = cat(scripted_solver(tiny_codec, solutions, "search.paths=2", max_tokens=500))
    assert (found.answer, found.branches[1].fork_step) == ("7", 4)


def test_fitted_confidence_finds_that_step_with_no_calculator_and_then_stops(tiny_codec):
    solver = scripted_solver(tiny_codec, eight_long_steps("x", "y"), "search.miscalculation=1", max_tokens=500)
    found = cat(calibrated(solver, lambda line: -2 if line.startswith("x") else 5, STERN))
    assert (found.answer, [branch.fork_step for branch in found.branches]) == ("7", [0, 4])
    assert found.branches[1].confidence == pytest.approx(sigmoid(3)) and found.confidence > 0.9
    assert math.prod(step.confidence for step in found.steps) == pytest.approx(sigmoid(3))


def test_a_sure_answer_costs_no_more_than_greedy_and_doubts_no_step(tiny_codec):
    solver = calibrated(scripted_solver(tiny_codec, {"a\n\\boxed{7}": 0.5, "b\n\\boxed{9}": 0.49}), lambda _: 4)
    given = asyncio.run(answer(solver.policy, solver.problem, "cat"))
    assert (given.answer, given.paths, given.doubted_step, given.abstained) == ("7", 1, None, False)


def test_the_doubted_step_is_marked(tiny_codec):
    solver = calibrated(scripted_solver(tiny_codec, {"a\nx\n\\boxed{7}": 1}), lambda line: -40 if line == "x" else 4)
    assert asyncio.run(answer(solver.policy, solver.problem, "greedy")).doubted_step == 1


def test_the_same_sample_again_adds_no_confidence(tiny_codec):
    solver = calibrated(scripted_solver(tiny_codec, {"\\boxed{7}": 1}), lambda _: 0)
    assert asyncio.run(scored_attempt(solver, "self-consistency")).confidence == pytest.approx(0.5, abs=1e-2)


def test_a_server_without_the_probe_is_refused_unless_fitted_confidence_is_off(tiny_codec):
    def attempt(*overrides):
        solver = scripted_solver(tiny_codec, {"\\boxed{7}": 1}, *overrides)
        return cat(Solver(replace(solver.policy, calibration=CALIBRATION), solver.problem, 50))

    with pytest.raises(CaspoError, match="has not loaded"):
        attempt()
    assert attempt("confidence.fitted=false").answer == "7"


@pytest.mark.parametrize(("first", "expected"), [("x", "9"), ("3 + 4 = 9", "7")])
def test_confidence_that_finds_nothing_better_leaves_only_a_flawed_greedy_solution(tiny_codec, first, expected):
    other = first.replace("x", "y").replace("9", "7")
    solver = scripted_solver(tiny_codec, {f"{first}\n\\boxed{{9}}": 0.6, f"{other}\n\\boxed{{7}}": 0.4})
    blind = CALIBRATION.model_copy(update={"finds_better": False})
    assert cat(calibrated(solver, lambda line: -20 if line == "x" else 2, blind)).answer == expected
