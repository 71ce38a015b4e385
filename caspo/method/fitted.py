"""Confidence that is fitted to outcomes: of a step, and of an answer.

A step's is a logistic function of what the model's logits looked like in it, fitted so that Equation 3, the product
over steps, is the chance of a right answer. A solution that has ended is judged better as a whole, by a
second such function.
"""

import math
import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from statistics import fmean

from caspo.core.records import Step, Trace

FIGURES = 4  # how many `step_figures` gives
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
    """For a run of tokens: a step, or a whole solution."""

    weights: list[float]  # one for each of `step_figures`
    bias: float
    scale: float = 1.0  # of the tokens' mean score

    def confidence(self, step: Trace) -> float:
        figures = zip(self.weights, step_figures(step), strict=True)
        of_figures = sum(weight * figure for weight, figure in figures)
        return sigmoid(self.scale * fmean(step.scores) + of_figures + self.bias)


def reconciled(steps: list[Step], product: float, whole: float) -> list[Step]:
    """The steps, whose confidences multiply to `product`, with those raised to one power that makes it `whole`."""
    power = math.log(whole) / math.log(product) if product < 1 else 1
    return [replace(step, confidence=max(step.confidence**power, sys.float_info.min)) for step in steps]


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
