"""The compiled FlexAttention kernel, forward and backward, against dense attention in float64."""

import random

import pytest
import torch

from caspo.training.tree_attention import dense_attention, flex_attention
from tests.tiny import random_forest

# Short and long in turn, as a round's packs come. More of them than torch would compile one kernel each for.
LENGTHS = [384, 128, 4096, 256, 1152, 640, 16384, 896, 2048, 512, 3200, 768]


def output_and_gradients(attention, forest, inputs, weights, *options):
    inputs = [each.detach().requires_grad_() for each in inputs]
    output = attention(*forest)(0, *inputs, None, *options)
    return [output, *torch.autograd.grad(output, inputs, weights.to(output.dtype))]


@pytest.mark.parametrize(
    ("dtype", "heads", "key_heads", "width", "window", "tolerance"),
    [
        (torch.bfloat16, 14, 2, 128, None, 1e-2),
        (torch.bfloat16, 9, 3, 64, 100, 1e-2),
        (torch.bfloat16, 4, 2, 256, None, 1e-2),
        (torch.float32, 4, 4, 24, None, 1e-4),
    ],
)
def test_flex_agrees_at_every_length_and_stays_compiled(dtype, heads, key_heads, width, window, tolerance):
    torch.manual_seed(0)
    torch.compiler.reset()
    rng = random.Random(0)
    for length in LENGTHS:
        forest = random_forest(length, rng).cuda()
        inputs = [torch.randn(count, length, width, device="cuda").to(dtype) for count in (heads, key_heads, key_heads)]
        weights = torch.randn(length, heads, width, device="cuda").to(dtype)
        exact = output_and_gradients(dense_attention, forest, [each.double() for each in inputs], weights, window)
        with torch._dynamo.config.patch(fail_on_recompile_limit_hit=True):
            found = output_and_gradients(flex_attention, forest, inputs, weights, window)
            with torch.no_grad():  # as in the reference pass
                found.append(flex_attention(*forest)(0, *inputs, None, window))
        for ours, wanted in zip(found, [*exact, exact[0]], strict=True):
            assert (ours - wanted).norm() < tolerance * wanted.norm(), length


def test_flex_agrees_with_capped_scores():
    torch.manual_seed(0)
    torch.compiler.reset()
    forest = random_forest(1152, random.Random(0)).cuda()
    inputs = [torch.randn(count, 1152, 64, device="cuda") for count in (4, 2, 2)]
    weights = torch.randn(1152, 4, 64, device="cuda")
    exact = output_and_gradients(dense_attention, forest, [each.double() for each in inputs], weights, 300, 0.5)
    for ours, wanted in zip(
        output_and_gradients(flex_attention, forest, inputs, weights, 300, 0.5), exact, strict=True
    ):
        assert (ours - wanted).norm() < 1e-4 * wanted.norm()
