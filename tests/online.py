"""A round of an online baseline, in which every solution is checked against the model that is being trained."""

from unittest.mock import patch

import pytest
import torch

from caspo.core.records import Problem
from caspo.recipe.load import load_recipe
from caspo.store.artifacts import Store
from caspo.training import online
from caspo.training.checkpoints import Checkpoints
from caspo.training.engine_sampling import EngineSampler
from caspo.training.launch import on_ranks
from tests.train_stage import COMMON

UPDATES = 3
PROBLEMS = [Problem(str(number), f"Add 3 and {number}.", "7") for number in range(2 * UPDATES)]
SHORT = ["train.batch_size=8", "generate.samples=4", "generate.max_tokens=4"]
STEEP = ["train.learning_rate=0.01", "train.warmup=0"]


@torch.no_grad()
def _logprobs(model, prompt_ids, token_ids):
    ids = torch.tensor([prompt_ids + token_ids], device=model.device)
    logits = model(input_ids=ids, use_cache=False).logits[0, len(prompt_ids) - 1 : -1]
    return logits.float().log_softmax(-1)[range(len(token_ids)), token_ids].tolist()


def _train_and_check(start, recipe, folder, tolerance):
    """In a rank's own process. Half of the solutions are called right, so that each update changes the model."""
    sample, complete, latest, witnessed = EngineSampler._sample, EngineSampler._complete, [], []

    async def recorded(sampler, requests):
        latest[:] = await complete(sampler, requests)
        return latest

    def checked(sampler, trainer, prompts):
        solutions = sample(sampler, trainer, prompts)
        for prompt, solution, completion in zip(prompts, solutions, latest, strict=True):
            assert completion.trace.logprobs == pytest.approx(_logprobs(trainer.model, prompt, solution), abs=tolerance)
        witnessed.append(_logprobs(trainer.model, [70, 71], list(range(72, 104))))
        assert len(set(map(tuple, solutions))) > len(set(map(tuple, prompts)))  # each has a seed of its own
        return solutions

    checkpoints = Checkpoints(Store(str(folder)).job("train", {}), recipe.train)
    with (
        patch.multiple(EngineSampler, _sample=checked, _complete=recorded),
        patch.object(online, "is_right", lambda codec, problem, prompt, ids, data: ids[0] % 2 == 0),
    ):
        online.train_online(start, PROBLEMS, recipe, 1, checkpoints, folder / "saved")
    assert len(witnessed) == UPDATES
    assert witnessed[-1] != pytest.approx(witnessed[0], abs=5 * tolerance)  # so stale weights would have been noticed


def assert_samples_from_the_latest_weights(start, folder, *overrides, tolerance=1e-3):
    recipe = load_recipe("smoke", ["method=grpo", *COMMON, *SHORT, *STEEP, *overrides])
    on_ranks(recipe.train, _train_and_check, start, recipe, folder, tolerance)
