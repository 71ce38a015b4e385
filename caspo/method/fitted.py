"""Confidence that is fitted to outcomes: of a step, and of an answer.

Equation 3 still holds: a path is right with the product of its steps' confidences. But each of those is now a logistic
function of what the model's logits looked like in the step, fitted so that the product is the chance of a right answer.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

from caspo.core.records import Trace

SLACK = 1e-3  # keeps logarithms and odds finite where a value is exactly 0 or 1


def sigmoid(value: float) -> float:
    return 1 / (1 + math.exp(-max(value, -700)))


def odds(probability: float) -> float:
    return probability / (1 + SLACK - probability)


def step_figures(step: Trace) -> list[float]:
    """What a step's confidence depends on, besides its tokens' scores."""
    logprob = min(sum(step.logprobs), 0)
    return [logprob, math.log(SLACK - logprob), math.log(SLACK + fmean(step.entropies)), math.log(len(step))]


@dataclass(frozen=True)
class StepModel:
    weights: list[float]  # one for each of `step_figures`
    bias: float

    def confidence(self, step: Trace) -> float:
        figures = zip(self.weights, step_figures(step), strict=True)
        return sigmoid(fmean(step.scores) + sum(weight * figure for weight, figure in figures) + self.bias)


def answer_confidence(own: Iterable[float], others: Iterable[float]) -> float:
    """From the confidences of the paths that reach an answer, and of those that reach another.

    At most one answer is right, and perhaps none, so the answers share out their odds. One path keeps its confidence.
    """
    support = sum(map(odds, own))
    return support / (1 + support + sum(map(odds, others)))


def log_odds(probability: float) -> float:
    return math.log(max(odds(probability), 1e-9))


@dataclass(frozen=True)
class Recalibration:
    """Platt scaling for one strategy. A search picks the answer that looks best, and so is too sure of it.

    The slope is positive, so the order of answers does not change.
    """

    slope: float = 1.0
    offset: float = 0.0

    def __call__(self, confidence: float) -> float:
        return sigmoid(self.slope * log_odds(confidence) + self.offset) if confidence else 0.0
