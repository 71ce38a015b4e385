"""A linear head on the last hidden state, read off the logits, which are all that every engine shows.

The logits are the hidden state times the output layer, so that layer's pseudo-inverse gives the state back, and any
direction among states becomes a weight for each logit. The model itself does not change.
"""

import torch
from torch import Tensor

RIDGE = 1e-6  # of the mean eigenvalue, for a vocabulary that is smaller than the state
ROWS_AT_ONCE = 8192


def state_basis(output_weight: Tensor) -> Tensor:
    """[vocabulary, width], in the weight's own precision, such that logits @ basis is the hidden state."""
    chunks = output_weight.split(ROWS_AT_ONCE)
    gram = torch.stack([(rows.float().T @ rows.float()).cpu() for rows in chunks]).sum(dim=0, dtype=torch.float64)
    ridge = RIDGE * gram.diagonal().mean() * torch.eye(len(gram))
    inverse = torch.linalg.inv(gram + ridge).float().to(output_weight.device)
    return torch.cat([(rows.float() @ inverse).to(rows.dtype) for rows in chunks])


def probe_of(basis: Tensor, direction: Tensor) -> list[float]:
    direction = direction.to(basis.device)
    return torch.cat([rows.float() @ direction for rows in basis.split(ROWS_AT_ONCE)]).tolist()
