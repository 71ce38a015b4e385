"""The training objective."""

import math

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from caspo.errors import CaspoError
from caspo.recipe.schema import TrainSettings

METRICS = ("loss", "dpo_loss", "chosen_reward", "rejected_reward", "margin", "accuracy", "chosen_logprob")


def require_finite(value: float, update: int) -> None:
    if not math.isfinite(value):
        raise CaspoError(
            f"The loss or its gradient is not finite at update {update}, so no model was saved. "
            "Lower the learning rate, or use bf16 in place of fp16."
        )


def pair_losses(policy: Tensor, reference: Tensor, lengths: Tensor, settings: TrainSettings) -> Tensor:
    """[len(METRICS), pairs] from the log-probabilities of (chosen, rejected, tail) and the reference's first two.

    Row 0 is the loss: Equation 2, plus the negative log-likelihood per token of the chosen step and its tail.
    Without the second term, DPO can lower both sides of every pair and ruin the model.
    """
    chosen_reward, rejected_reward = (settings.beta * (policy[:, :2] - reference)).unbind(dim=1)
    margin = chosen_reward - rejected_reward
    dpo = -logsigmoid(margin)
    loss = settings.dpo_weight * dpo - settings.nll_weight * (policy[:, 0] + policy[:, 2]) / lengths
    return torch.stack([loss, dpo, chosen_reward, rejected_reward, margin, (margin > 0).to(loss.dtype), policy[:, 0]])
