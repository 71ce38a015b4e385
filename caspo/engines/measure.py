"""What a model's raw distribution looks like at each position. Every engine measures with this.

Nothing here reads a value back to the host, so a GPU's queue of work is never drained.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

# The exponential of this is exactly 0 in float32, so raising masked logits to it changes no sum and avoids 0 * -inf.
LOGPROB_FLOOR = -1e4


@dataclass(frozen=True)
class Measured:
    entropy: Tensor  # [rows], in nats
    logprobs: Tensor  # [rows, vocabulary], float32: our own copy, since samplers overwrite logits

    def of(self, chosen_ids: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For each row: the chosen token's logprob, the likeliest other token, and that token's logprob."""
        chosen = chosen_ids.long()[:, None]
        logprob = self.logprobs.gather(1, chosen)
        # Hiding one token for a maximum is one pass over the vocabulary, where topk takes several.
        runner_up_logprob, runner_up = self.logprobs.scatter_(1, chosen, -torch.inf).max(dim=1)
        self.logprobs.scatter_(1, chosen, logprob)
        return logprob[:, 0], runner_up, runner_up_logprob


def measure(logits: Tensor) -> Measured:
    """Takes [rows, vocabulary] logits of any float type, before temperature and penalties, and leaves them alone."""
    logprobs = torch.log_softmax(logits.detach(), dim=1, dtype=torch.float32).clamp_(min=LOGPROB_FLOOR)
    return Measured(entropy=logprobs.exp().mul_(logprobs).sum(dim=1).neg_(), logprobs=logprobs)
