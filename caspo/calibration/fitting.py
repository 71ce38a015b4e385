"""Fits the confidence of steps and solutions, and a strategy's recalibration, by penalised maximum likelihood."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, permutations

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, logsigmoid

from caspo.method.abstention import Outcome
from caspo.method.fitted import FIGURES, Recalibration, StepModel, log_odds

PENALTIES = (1.0, 0.3, 0.1, 0.03, 0.01, 3e-3, 1e-3, 3e-4, 1e-4)  # tried in turn, until the held-out loss rises
FOLDS = 5  # the first chooses the penalty
RECALIBRATION_SPREAD = 0.5  # how far slope and offset are expected to lie from leaving confidence as it is
STEPS_WEIGHT, RANKING_WEIGHT = 0.5, 0.5  # in the loss, beside the likelihood of whole solutions


@dataclass(frozen=True)
class Example:
    """A solution that ended. A row holds `step_figures` of a run of tokens, and then the mean of its hidden states."""

    steps: Tensor  # a row for each
    whole: Tensor  # one row
    right: bool


@dataclass(frozen=True)
class Fit:
    direction: Tensor  # in which a hidden state's score is measured
    steps: StepModel
    whole: StepModel
    finds_better: bool  # whether the solution that it prefers is right more often than the greedy one


def _minimise(loss: Callable[[], Tensor], parameters: list[Tensor]) -> None:
    optimizer = torch.optim.LBFGS(parameters, max_iter=60, line_search_fn="strong_wolfe")

    def with_gradient() -> Tensor:
        optimizer.zero_grad()
        (value := loss()).backward()
        return value

    optimizer.step(with_gradient)


class _Outcomes:
    """Many problems' solutions, as tables."""

    def __init__(self, problems: Sequence[Sequence[Example]]) -> None:
        examples = [each for solutions in problems for each in solutions]
        self.steps = torch.cat([each.steps for each in examples])
        self.wholes = torch.stack([each.whole for each in examples])
        self.owners = torch.repeat_interleave(torch.tensor([len(each.steps) for each in examples]))
        self.right = torch.tensor([each.right for each in examples])
        firsts = accumulate(map(len, problems), initial=0)
        rivals = [
            (first + better, first + worse)
            for first, solutions in zip(firsts, problems, strict=False)
            for better, worse in permutations(range(len(solutions)), 2)
            if solutions[better].right and not solutions[worse].right
        ]
        self.better, self.worse = torch.tensor(rivals, dtype=torch.long).view(-1, 2).unbind(dim=1)


class _Model:
    """Its weights are those of centred and scaled rows, so that one penalty suits any model's states."""

    def __init__(self, outcomes: _Outcomes) -> None:
        self.step_centre, self.whole_centre = outcomes.steps.mean(dim=0), outcomes.wholes.mean(dim=0)
        self.spread = outcomes.wholes.std(dim=0) + 1e-5
        self.weights = torch.zeros(len(self.spread))  # for whole solutions
        self.step_weights, self.step_scale = torch.zeros(FIGURES), torch.tensor(0.3)
        # At first every solution is right with a probability near one half, however many steps is usual.
        self.bias, self.step_bias = torch.tensor(0.0), torch.tensor(math.log(len(outcomes.steps) / len(outcomes.right)))
        self.parameters = [self.weights, self.step_weights, self.step_scale, self.bias, self.step_bias]
        for parameter in self.parameters:
            parameter.requires_grad_()

    def _for_wholes(self) -> tuple[Tensor, Tensor]:
        weights = self.weights / self.spread
        return weights, self.bias - weights @ self.whole_centre

    def _for_steps(self) -> tuple[Tensor, Tensor]:
        weights = torch.cat([self.step_weights, self.step_scale * self.weights[FIGURES:]]) / self.spread
        return weights, self.step_bias - weights @ self.step_centre

    def misfit(self, outcomes: _Outcomes) -> Tensor:
        """Of whole solutions' confidence, of Equation 3 over their steps, and of their order within a problem."""
        (weights, bias), (step_weights, step_bias) = self._for_wholes(), self._for_steps()
        wholes, steps = outcomes.wholes @ weights + bias, logsigmoid(outcomes.steps @ step_weights + step_bias)
        log_product = torch.zeros(len(wholes)).index_add(0, outcomes.owners, steps).clamp(max=-1e-5)
        of_steps = -torch.where(outcomes.right, log_product, (-log_product.expm1()).log()).mean()
        of_order = -logsigmoid(wholes[outcomes.better] - wholes[outcomes.worse]).sum() / max(len(outcomes.better), 1)
        of_wholes = binary_cross_entropy_with_logits(wholes, outcomes.right.float())
        return of_wholes + STEPS_WEIGHT * of_steps + RANKING_WEIGHT * of_order

    def fit(self, outcomes: _Outcomes, penalty: float) -> None:
        def loss() -> Tensor:
            of_states = (1 + self.step_scale**2) * self.weights[FIGURES:].square().sum()
            of_figures = self.weights[:FIGURES].square().sum() + self.step_weights.square().sum()
            # The figures get a slight penalty too, for where they alone tell right from wrong.
            return self.misfit(outcomes) + penalty * of_states + PENALTIES[-1] * of_figures

        _minimise(loss, self.parameters)

    @torch.no_grad()
    def choice(self, solutions: Sequence[Example]) -> Example:
        weights, _ = self._for_wholes()
        return max(solutions, key=lambda each: float(each.whole @ weights))

    @torch.no_grad()
    def result(self, finds_better: bool) -> Fit:
        (weights, bias), (step_weights, step_bias) = self._for_wholes(), self._for_steps()
        steps = StepModel(step_weights[:FIGURES].tolist(), float(step_bias), float(self.step_scale))
        return Fit(weights[FIGURES:], steps, StepModel(weights[:FIGURES].tolist(), float(bias)), finds_better)


Problems = Sequence[Sequence[Example]]  # each one's solutions, the greedy one first


def _without_fold(problems: Problems, fold: int) -> _Outcomes:
    return _Outcomes([solutions for number, solutions in enumerate(problems) if number % FOLDS != fold])


def _finds_better(problems: Problems, penalty: float) -> bool:
    """By more than a standard error, on problems that it was not fitted to.

    Where a model can only guess, confidence tells hard problems from easy ones, but not one guess from another.
    """
    changes = []
    for fold in range(FOLDS):
        model = _Model(rest := _without_fold(problems, fold))
        model.fit(rest, penalty)
        changes += [model.choice(solutions).right - solutions[0].right for solutions in problems[fold::FOLDS]]
    return sum(changes) > math.sqrt(sum(map(abs, changes)))


def fit_confidence(problems: Problems) -> Fit:
    everything, held_out, rest = _Outcomes(problems), _Outcomes(problems[::FOLDS]), _without_fold(problems, 0)
    model, chosen, lowest = _Model(everything), PENALTIES[0], math.inf
    for penalty in PENALTIES:
        model.fit(rest, penalty)
        if (misfit := model.misfit(held_out).item()) > lowest:
            break
        chosen, lowest = penalty, misfit
    model.fit(everything, chosen)
    return model.result(_finds_better(problems, chosen))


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
