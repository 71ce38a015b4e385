"""What a model's raw distribution looks like at each position. Every engine measures with this.

Nothing here reads a value back to the host, so a GPU's queue of work is never drained. The cost on a GPU is memory
traffic, and there are four passes over the vocabulary: softmax, -p log p, its sum, and a maximum.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

SMALLEST = torch.finfo(torch.float32).tiny  # so a logprob is at least -87.3, also for a masked token


def likeliest(scores: Tensor) -> Tensor:
    """The first largest in each row of float32 scores. On a CPU, NumPy finds it ten times as fast as torch."""
    return torch.from_numpy(scores.numpy().argmax(axis=1)) if scores.is_cpu else scores.argmax(dim=1)


@dataclass(frozen=True)
class Measured:
    entropy: Tensor  # [rows], in nats
    probabilities: Tensor  # [rows, vocabulary], float32: our own copy, since samplers overwrite logits

    def of(self, chosen_ids: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For each row: the chosen token's logprob, the likeliest other token, and that token's logprob."""
        chosen = chosen_ids.long()[:, None]
        probability = self.probabilities.gather(1, chosen)
        # Hiding one token for a maximum is one pass, where topk takes several.
        runner_up = likeliest(self.probabilities.scatter_(1, chosen, -1.0))
        self.probabilities.scatter_(1, chosen, probability)
        return _log(probability[:, 0]), runner_up, _log(self.probabilities.gather(1, runner_up[:, None])[:, 0])


def _on_accelerator(logits: Tensor) -> Measured:
    probabilities = torch.softmax(logits, dim=1, dtype=torch.float32)
    return Measured(torch.special.entr(probabilities).sum(dim=1), probabilities)  # entr(0) is 0


def _on_host(logits: Tensor) -> Measured:
    """On a CPU, a logarithm for each token costs more than several passes.

    A token's logprob is the likeliest token's, less the gap between their logits.
    """
    logits = logits.float()
    probabilities = logits.softmax(dim=1)
    gaps = (logits.amax(dim=1, keepdim=True) - logits).clamp_(max=torch.finfo(torch.float32).max)  # 0 × inf is NaN
    return Measured(gaps.mul_(probabilities).sum(dim=1) - probabilities.amax(dim=1).log(), probabilities)


def measure(logits: Tensor) -> Measured:
    """Takes [rows, vocabulary] logits of any float type, before temperature and penalties, and leaves them alone."""
    return (_on_host if logits.is_cpu else _on_accelerator)(logits.detach())


def _log(probabilities: Tensor) -> Tensor:
    return probabilities.clamp(min=SMALLEST).log()
