import asyncio
import math
import random

import pytest
import torch

from caspo.calibration import exploring
from caspo.calibration.fitting import Example, fit_confidence, fit_recalibration
from caspo.method.fitted import answer_confidence, log_odds, sigmoid
from caspo.models.basis import probe_of, state_basis
from caspo.models.codec import Codec
from caspo.recipe.load import build_recipe
from tests.calibrated import add_probe
from tests.embedded import generate, mixed_requests
from tests.tiny import make_model, plain_model


def test_outcomes_alone_show_which_steps_go_wrong_at_any_length():
    torch.manual_seed(0)
    direction = torch.tensor([0, 0, 0, 0, 1.5, -1.0, 0.0, 0.0])

    def example():
        steps = torch.randn(int(torch.randint(1, 30, ())), 8)
        chance, whole = (steps @ direction + 4).sigmoid().prod(), steps.mean(dim=0)
        whole[3] = math.log(len(steps))
        return Example(steps, whole, bool(torch.rand(()) < chance))

    fit = fit_confidence([[example(), example()] for _ in range(1000)])
    found = [*fit.steps.weights, *(fit.steps.scale * fit.direction).tolist(), fit.steps.bias]
    assert found == pytest.approx([*direction.tolist(), 4], abs=0.4)
    assert fit.whole.weights[3] < -0.5  # the longer a solution, the more can go wrong
    assert fit.finds_better


def test_confidence_that_knows_only_which_problems_are_hard_seldom_claims_to_find_better():
    torch.manual_seed(0)

    def guesses():
        ease, rows = torch.randn(()), torch.randn(3, 8)
        rows[:, 4] = ease
        return [Example(row[None], row, bool(torch.rand(()) < (3 * ease).sigmoid())) for row in rows]

    fits = [fit_confidence([guesses() for _ in range(100)]) for _ in range(12)]
    assert all(fit.direction[0] > 0.3 for fit in fits)
    assert sum(fit.finds_better for fit in fits) <= 4  # a standard error lets one in six through


def test_recalibration_undoes_overconfidence_and_keeps_the_order():
    rng = random.Random(0)
    truths = [rng.uniform(0.05, 0.95) for _ in range(2000)]
    claimed = [sigmoid(2 * log_odds(truth) + 0.5) for truth in truths]
    recalibrated = fit_recalibration(
        [(each, rng.random() < truth) for each, truth in zip(claimed, truths, strict=True)]
    )
    assert list(map(recalibrated, claimed)) == pytest.approx(truths, abs=0.06)
    upside_down = fit_recalibration([(each, each < 0.5) for each in claimed])
    assert upside_down(0.2) < upside_down(0.8) and upside_down(0) == 0


def test_answers_share_out_one_probability():
    assert answer_confidence([0.3], []) == pytest.approx(0.3, abs=1e-3)
    assert answer_confidence([0.3, 0.3], []) > 0.3 > answer_confidence([0.3], [0.3])
    assert answer_confidence([1.0], [1.0]) < 0.5 and answer_confidence([], [0.5]) == 0


def test_the_probe_reads_a_linear_head_on_the_last_hidden_state_off_the_logits(tmp_path):
    model = plain_model(make_model(tmp_path), "float32")
    direction = torch.linspace(-1, 1, model.config.hidden_size)
    add_probe(tmp_path, probe_of(state_basis(model.lm_head.weight.detach()), direction))
    requests = mixed_requests(4)
    for request, completion in zip(requests, generate(Codec(tmp_path), requests), strict=True):
        ids = torch.tensor([request.prompt_ids + completion.trace.token_ids])
        states = model.model(ids).last_hidden_state[0, len(request.prompt_ids) - 1 : -1]
        assert completion.trace.scores == pytest.approx((states @ direction).tolist(), abs=1e-3)
        assert completion.trace.fork(0).scores == completion.trace.scores[:1]


def test_reading_solutions_again_gives_the_states_that_writing_them_does(finished, monkeypatch):
    recipe = build_recipe(finished.recipe.model_dump(mode="json"), ["calibrate.paths=3"], "test")
    arguments = finished.model(0), recipe, [*finished.problems("train")[:3]], "test"
    once = asyncio.run(exploring.explore(*arguments))
    monkeypatch.setattr(exploring, "engine_kind", lambda _: "sglang")
    twice = asyncio.run(exploring.explore(*arguments))
    assert once.generated_tokens == twice.generated_tokens and sum(map(len, once.problems)) > 3
    for written, read in zip(sum(once.problems, []), sum(twice.problems, []), strict=True):  # noqa: RUF017
        torch.testing.assert_close(vars(written), vars(read), atol=1e-2, rtol=0)
