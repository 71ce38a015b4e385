"""The training objective."""

import math

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from caspo.core.errors import CaspoError
from caspo.recipe.schema import TrainSettings
from caspo.training.packing import CHOSEN, REJECTED, TAIL

METRICS = ("loss", "dpo_loss", "chosen_reward", "rejected_reward", "margin", "accuracy", "chosen_logprob")


def not_finite(update: int) -> CaspoError:
    return CaspoError(
        f"The loss or its gradient is not finite at update {update}, so no model was saved. "
        "Lower the learning rate, or use bf16 in place of fp16."
    )


def require_finite(value: float, update: int) -> None:
    if not math.isfinite(value):
        raise not_finite(update)


def pair_losses(policy: Tensor, reference: Tensor, lengths: Tensor, settings: TrainSettings) -> Tensor:
    """[len(METRICS), pairs] from the log-probabilities of (chosen, rejected, tail) and the reference's first two.

    Row 0 is the loss: Equation 2, plus the negative log-likelihood per token of the chosen step and its tail.
    Without the second term, DPO can lower both sides of every pair and ruin the model.
    """
    chosen_reward, rejected_reward = (settings.beta * (policy[:, [CHOSEN, REJECTED]] - reference)).unbind(dim=1)
    margin = chosen_reward - rejected_reward
    dpo = -logsigmoid(margin)
    loss = settings.dpo_weight * dpo - settings.nll_weight * (policy[:, CHOSEN] + policy[:, TAIL]) / lengths
    return torch.stack(
        [loss, dpo, chosen_reward, rejected_reward, margin, (margin > 0).to(loss.dtype), policy[:, CHOSEN]]
    )
