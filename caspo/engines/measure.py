"""What a model's raw distribution looks like at each position. Every engine measures with this.

Nothing here reads a value back to the host, so a GPU's queue of work is never drained. The cost on a GPU is memory
traffic, and there are four passes over the vocabulary: softmax, -p log p, its sum, and a maximum.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

SMALLEST = torch.finfo(torch.float32).tiny  # so a logprob is at least -87.3, also for a masked token


@dataclass(frozen=True)
class Measured:
    entropy: Tensor  # [rows], in nats
    probabilities: Tensor  # [rows, vocabulary], float32: our own copy, since samplers overwrite logits

    def of(self, chosen_ids: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For each row: the chosen token's logprob, the likeliest other token, and that token's logprob."""
        chosen = chosen_ids.long()[:, None]
        probability = self.probabilities.gather(1, chosen)
        # Hiding one token for a maximum is one pass, where topk takes several.
        runner_up_probability, runner_up = self.probabilities.scatter_(1, chosen, -1.0).max(dim=1)
        self.probabilities.scatter_(1, chosen, probability)
        return _log(probability[:, 0]), runner_up, _log(runner_up_probability)


def measure(logits: Tensor) -> Measured:
    """Takes [rows, vocabulary] logits of any float type, before temperature and penalties, and leaves them alone."""
    probabilities = torch.softmax(logits.detach(), dim=1, dtype=torch.float32)
    return Measured(torch.special.entr(probabilities).sum(dim=1), probabilities)  # entr(0) is 0


def _log(probabilities: Tensor) -> Tensor:
    return probabilities.clamp(min=SMALLEST).log()
