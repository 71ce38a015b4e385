import math

import pytest
import torch

from caspo.engines.measure import _on_accelerator, _on_host, measure


def random_logits(dtype=torch.float32, rows=5, vocabulary=997):
    return (torch.randn(rows, vocabulary, generator=torch.Generator().manual_seed(0)) * 4).to(dtype)


@pytest.mark.parametrize("dtype", [torch.float64, torch.float32, torch.bfloat16, torch.float16])
def test_it_equals_the_definition_and_leaves_the_logits_alone(dtype):
    logits = random_logits(dtype, vocabulary=152_064)
    before = logits.clone()
    exact = torch.distributions.Categorical(logits=logits.double())
    order = exact.logits.argsort(dim=1, descending=True)
    measured = measure(logits)
    assert torch.allclose(measured.entropy.double(), exact.entropy(), atol=2e-4)
    for chosen_rank, other_rank in ((0, 1), (1, 0), (900, 0), (0, 1)):  # asking again gives the same
        chosen = order[:, chosen_rank]
        logprob, runner_up, runner_up_logprob = measured.of(chosen.int())
        assert torch.allclose(logprob.double(), exact.log_prob(chosen), atol=2e-4)
        assert (runner_up != chosen).all()
        assert torch.equal(exact.log_prob(runner_up), exact.log_prob(order[:, other_rank]))
        assert torch.allclose(runner_up_logprob.double(), exact.log_prob(runner_up), atol=2e-4)
    assert torch.equal(logits, before)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_a_cpu_measures_what_an_accelerator_does_also_with_masked_and_certain_tokens(dtype):
    torch.manual_seed(0)
    logits = (torch.randn(6, 5000) * torch.tensor([[0.0], [1], [3], [3], [10], [300]]) + 20).to(dtype)
    logits[3, 100:] = -torch.inf
    for chosen in (logits.argmax(dim=1), torch.full([6], 200)):
        found, expected = ((each.entropy, *each.of(chosen)) for each in (_on_host(logits), _on_accelerator(logits)))
        torch.testing.assert_close(found, expected, atol=1e-5, rtol=0)


def test_a_sampler_may_overwrite_the_logits_afterwards():
    logits, chosen = random_logits(), torch.arange(5)
    expected = measure(logits.clone()).of(chosen)
    measured = measure(logits)
    logits.zero_()
    assert all(map(torch.equal, measured.of(chosen), expected))


@pytest.mark.parametrize("masked", [-math.inf, -3.4e38])
def test_masked_logits_leave_everything_finite(masked):
    measured = measure(torch.tensor([[3.0, masked, 3.0, masked], [5.0, masked, masked, masked]]))
    logprob, runner_up, runner_up_logprob = measured.of(torch.tensor([0, 0]))
    assert measured.entropy.tolist() == pytest.approx([math.log(2), 0])
    assert logprob.tolist() == pytest.approx([-math.log(2), 0])
    assert runner_up[0] == 2 and runner_up[1] != 0
    assert runner_up_logprob.isfinite().all()


def test_no_value_is_read_on_the_host():
    # Meta tensors hold no data, so anything that would wait for a device raises on them.
    measured = measure(torch.empty(3, 11, device="meta"))
    results = [measured.entropy, *measured.of(torch.empty(3, dtype=torch.int32, device="meta"))]
    assert [(result.shape, result.is_meta) for result in results] == [((3,), True)] * 4
