"""A calibrated model's score at each position, which every engine reads off the raw logits."""

from functools import cache
from pathlib import Path

import torch
from torch import Tensor

from caspo.core.errors import CaspoError
from caspo.models.calibration import NO_PROBE, read_calibration
from caspo.models.marks import served_folder, served_mark

LARGEST_SCORE = 500.0  # far beyond where a confidence is 0 or 1


def load_probe(folder: Path, device: torch.device) -> tuple[Tensor | None, int]:
    """The probe, if the model has one, and its mark."""
    if not (calibration := read_calibration(folder)):
        return None, NO_PROBE
    return torch.tensor(calibration.probe_weights, device=device), calibration.mark


@cache
def served_probe(model: str, revision: str | None, device: torch.device) -> tuple[Tensor | None, int]:
    try:
        return load_probe(folder, device) if (folder := served_folder(model, revision)) else (None, NO_PROBE)
    except (OSError, ValueError, CaspoError):  # this runs inside somebody's server, which it must not bring down
        return None, NO_PROBE


def forget_served_models() -> None:
    """After a server has loaded weights. Their folder may be one that it knows, and have gained a probe since."""
    served_probe.cache_clear()
    served_mark.cache_clear()


def scores_of(logits: Tensor, probe: Tensor) -> Tensor:
    """[rows] for a [vocabulary] probe, and [rows, width] for a [vocabulary, width] one.

    A masked token counts for nothing, nor does padding at the end of the vocabulary, which engines treat differently.
    """
    size = min(logits.shape[1], len(probe))
    finite = logits[:, :size].to(probe.dtype).nan_to_num(neginf=0)
    return (finite @ probe[:size]).clamp_(-LARGEST_SCORE, LARGEST_SCORE)


def served_scores(logits: Tensor, probe: Tensor | None) -> Tensor:
    """A server's reply has the same columns with or without a probe."""
    return logits.new_zeros(len(logits), dtype=torch.float32) if probe is None else scores_of(logits, probe)
