"""From rows of logits to the entries of a trace."""

import torch
from torch import Tensor

from caspo.core.errors import CaspoError
from caspo.core.records import Trace
from caspo.engines.embedded.sampling import likeliest
from caspo.engines.measure import SMALLEST, measure
from caspo.engines.probe import scores_of

Columns = tuple[Tensor, Tensor, Tensor, Tensor]  # entropy, the chosen token's logprob, the runner-up, and its logprob


def _on_accelerator(logits: Tensor, chosen: Tensor) -> Columns:
    measured = measure(logits)
    return measured.entropy, *measured.of(chosen)


def _on_host(logits: Tensor, chosen: Tensor) -> Columns:
    """The same, in a third of the time on a CPU, where a logarithm for each token costs more than several passes.

    A token's logprob is the likeliest token's, less the gap between their logits.
    """
    logits = logits.float()
    probabilities = logits.softmax(dim=1)
    gaps = (logits.amax(dim=1, keepdim=True) - logits).clamp_(max=torch.finfo(torch.float32).max)  # 0 × inf is NaN
    entropy = gaps.mul_(probabilities).sum(dim=1) - probabilities.amax(dim=1).log()
    own = probabilities.gather(1, chosen[:, None])
    runner_up = likeliest(probabilities.scatter_(1, chosen[:, None], -1.0))
    logprobs = torch.cat([own, probabilities.gather(1, runner_up[:, None])], dim=1).clamp_(min=SMALLEST).log_()
    return entropy, logprobs[:, 0], runner_up, logprobs[:, 1]


def traces_of(logits: Tensor, chosen: Tensor, probe: Tensor | None = None) -> Trace:
    """One entry for each row of logits."""
    entropy, *rest = (_on_host if logits.is_cpu else _on_accelerator)(logits, chosen)
    if not entropy.isfinite().all():
        raise CaspoError("The model returned no numbers. Check its weights, and use dtype bfloat16 or float32.")
    columns = [column.tolist() for column in (chosen, entropy, *rest)]
    if probe is not None:
        scores = scores_of(logits, probe).cpu()
        columns.append(scores.tolist() if scores.dim() == 1 else list(scores))
    return Trace(*columns)
