"""From rows of logits to the entries of a trace."""

from torch import Tensor

from caspo.core.errors import CaspoError
from caspo.core.records import Trace
from caspo.engines.measure import measure
from caspo.engines.probe import scores_of


def traces_of(logits: Tensor, chosen: Tensor, probe: Tensor | None = None) -> Trace:
    """One entry for each row of logits."""
    measured = measure(logits)
    if not measured.entropy.isfinite().all():
        raise CaspoError("The model returned no numbers. Check its weights, and use dtype bfloat16 or float32.")
    columns = [column.tolist() for column in (chosen, measured.entropy, *measured.of(chosen))]
    if probe is not None:
        scores = scores_of(logits, probe).cpu()
        columns.append(scores.tolist() if scores.dim() == 1 else list(scores))
    return Trace(*columns)
