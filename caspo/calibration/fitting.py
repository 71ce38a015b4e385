"""Fits step confidence, and a strategy's recalibration, by penalised maximum likelihood."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, logsigmoid

from caspo.method.abstention import Outcome
from caspo.method.fitted import Recalibration, StepModel, log_odds

PENALTIES = (1.0, 0.1, 0.03, 0.01, 3e-3, 1e-3, 3e-4, 1e-4)  # tried in turn, until the held-out loss rises
HELD_OUT = 5  # one problem in this many chooses the penalty
RECALIBRATION_SPREAD = 0.5  # how far slope and offset are expected to lie from leaving confidence as it is


@dataclass(frozen=True)
class Example:
    """A solution that ended, with a row for each of its steps."""

    figures: Tensor  # [steps, len(step_figures)]
    states: Tensor  # [steps, width]: the mean of the step's hidden states
    right: bool


def _minimise(loss: Callable[[], Tensor], parameters: list[Tensor]) -> None:
    optimizer = torch.optim.LBFGS(parameters, max_iter=60, line_search_fn="strong_wolfe")

    def with_gradient() -> Tensor:
        optimizer.zero_grad()
        (value := loss()).backward()
        return value

    optimizer.step(with_gradient)


class _Steps:
    """The steps of many solutions, as one table."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.rows = torch.cat([torch.cat([each.figures, each.states], dim=1) for each in examples])
        self.owners = torch.repeat_interleave(torch.tensor([len(each.figures) for each in examples]))
        self.right = torch.tensor([each.right for each in examples])

    def loss(self, weights: Tensor, bias: Tensor) -> Tensor:
        """The mean negative log-likelihood of the outcomes under Equation 3."""
        of_steps = logsigmoid(self.rows @ weights + bias)
        log_right = torch.zeros(len(self.right)).index_add(0, self.owners, of_steps).clamp(max=-1e-5)
        return -torch.where(self.right, log_right, (-log_right.expm1()).log()).mean()


def fit_steps(problems: Sequence[Sequence[Example]]) -> tuple[StepModel, Tensor]:
    """From each problem's solutions: the model, and the direction in which a hidden state's score is measured."""
    everything = _Steps([each for examples in problems for each in examples])
    held_out = _Steps([each for examples in problems[::HELD_OUT] for each in examples])
    rest = _Steps([each for number, examples in enumerate(problems) if number % HELD_OUT for each in examples])
    centre, spread = everything.rows.mean(dim=0), everything.rows.std(dim=0) + 1e-5
    for steps in (everything, held_out, rest):
        steps.rows = (steps.rows - centre) / spread
    figures = problems[0][0].figures.shape[1]
    weights = torch.zeros(len(centre), requires_grad=True)
    # At first every solution is right with a probability near one half, however many steps is usual.
    bias = torch.tensor(math.log(len(everything.rows) / len(everything.right)) + 0.5, requires_grad=True)

    def fit(steps: _Steps, penalty: float) -> None:
        # A slight penalty on the figures too, for where they alone tell right from wrong.
        def loss() -> Tensor:
            size = penalty * weights[figures:].square().sum() + 1e-4 * weights[:figures].square().sum()
            return steps.loss(weights, bias) + size

        _minimise(loss, [weights, bias])

    chosen, lowest = PENALTIES[0], math.inf
    for penalty in PENALTIES:
        fit(rest, penalty)
        if (loss := held_out.loss(weights, bias).item()) > lowest:
            break
        chosen, lowest = penalty, loss
    fit(everything, chosen)
    unscaled = weights.detach() / spread
    return StepModel(unscaled[:figures].tolist(), float(bias.detach() - unscaled @ centre)), unscaled[figures:]


def fit_recalibration(outcomes: Sequence[Outcome]) -> Recalibration:
    """A prior keeps a small validation set from undoing what the steps' fit got right."""
    answered = [(log_odds(confidence), float(right)) for confidence, right in outcomes if confidence]
    if not answered:
        return Recalibration()
    before, right = torch.tensor(answered).unbind(dim=1)
    change = torch.zeros(2, requires_grad=True)  # the slope's logarithm, and the offset

    def loss() -> Tensor:
        misfit = binary_cross_entropy_with_logits(change[0].exp() * before + change[1], right, reduction="sum")
        return misfit + (change / RECALIBRATION_SPREAD).square().sum() / 2

    _minimise(loss, [change])
    log_slope, offset = change.tolist()
    return Recalibration(math.exp(log_slope), offset)
