"""What a plain transformers forward pass says of a completion."""

from functools import cache

import pytest
import torch
from transformers import AutoModelForCausalLM

from caspo.models.calibration import read_calibration
from tests.calibrated import add_probe

load = cache(lambda folder: AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32))


def with_a_probe(folder):
    return add_probe(folder, torch.linspace(-0.2, 0.2, load(folder).config.vocab_size).tolist())


@torch.no_grad()
def logits_of(folder, prompt_ids, token_ids):
    return load(folder)(torch.tensor([prompt_ids + token_ids])).logits[0, len(prompt_ids) - 1 : -1]


def logprobs_of(folder, prompt_ids, token_ids):
    return logits_of(folder, prompt_ids, token_ids).double().log_softmax(-1)


def assert_exact(folder, request, completion):
    trace = completion.trace
    assert len(trace)
    logprobs, rows = logprobs_of(folder, request.prompt_ids, trace.token_ids), range(len(trace))
    assert trace.entropies == pytest.approx((-logprobs.exp() * logprobs).sum(-1).tolist(), abs=1e-3)
    assert trace.logprobs == pytest.approx(logprobs[rows, trace.token_ids].tolist(), abs=1e-3)
    if not request.temperature:
        assert trace.logprobs == pytest.approx(logprobs.amax(-1).tolist(), abs=1e-3)
    logprobs[rows, trace.token_ids] = -torch.inf
    # By value, so that a tie may go either way.
    assert logprobs[rows, trace.runner_ups].tolist() == pytest.approx(logprobs.amax(-1).tolist(), abs=1e-3)
    assert trace.runner_up_logprobs == pytest.approx(logprobs.amax(-1).tolist(), abs=1e-3)
    if calibration := read_calibration(folder):
        scores = logits_of(folder, request.prompt_ids, trace.token_ids) @ torch.tensor(calibration.probe_weights)
        assert trace.scores == pytest.approx(scores.tolist(), abs=1e-2)
    else:
        assert not trace.scores
