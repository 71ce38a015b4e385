"""The states that a probe is fitted to are the logits times a basis, which costs as much as the output layer does.

Where the logits are simply that layer's output, its input gives the same states for almost nothing.
"""

from typing import Any

import torch
from torch import Tensor

from caspo.engines.embedded.runner import Runner
from caspo.models.basis import ROWS_AT_ONCE


class StateShortcut:
    def __init__(self, runner: Runner, basis: Tensor) -> None:
        self.inputs = torch.empty(0)  # of the output layer, in the last pass
        runner.model.get_output_embeddings().register_forward_pre_hook(self._keep_inputs)
        parts = zip(runner.output_weight.split(ROWS_AT_ONCE), basis.split(ROWS_AT_ONCE), strict=True)
        self._layer_times_basis = torch.stack([rows.float().T @ part.float() for rows, part in parts]).sum(dim=0)

    def _keep_inputs(self, layer: Any, arguments: tuple[Tensor, ...]) -> None:
        self.inputs = arguments[0]

    def of_last_pass(self) -> Tensor:
        """[rows, width], in the order of its logits."""
        return self.inputs[0].float() @ self._layer_times_basis


def state_shortcut(runner: Runner, basis: Tensor) -> StateShortcut | None:
    """None if the model adds to that layer's output, or scales or caps it."""
    layer, shortcut = runner.model.get_output_embeddings(), StateShortcut(runner, basis)
    logits = runner.logits([1, 2, 3], 3)
    with torch.inference_mode():
        unscaled = torch.equal(layer(shortcut.inputs)[0].float(), logits.float())
    return shortcut if unscaled and layer.bias is None else None
