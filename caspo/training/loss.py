"""The training objective."""

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from caspo.recipe.schema import TrainSettings

METRICS = ("loss", "dpo_loss", "chosen_reward", "rejected_reward", "margin", "accuracy", "chosen_logprob")


def pair_losses(policy: Tensor, reference: Tensor, chosen_lengths: Tensor, settings: TrainSettings) -> Tensor:
    """[len(METRICS), pairs] from [pairs, 2] log-probabilities. Row 0 is the loss.

    That is Equation 2 plus the chosen step's negative log-likelihood per token. Without the second term,
    DPO can lower both sides of every pair and ruin the model.
    """
    chosen_reward, rejected_reward = (settings.beta * (policy - reference)).unbind(dim=1)
    margin = chosen_reward - rejected_reward
    dpo = -logsigmoid(margin)
    loss = settings.dpo_weight * dpo - settings.nll_weight * policy[:, 0] / chosen_lengths
    return torch.stack([loss, dpo, chosen_reward, rejected_reward, margin, (margin > 0).to(loss.dtype), policy[:, 0]])
