"""What a critic that reads text is asked, and how its reply is read."""

import reprlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from caspo.core.errors import CaspoError
from caspo.core.records import Label, Problem

_LABELS: dict[Any, Label] = {
    "correct": "correct",
    "wrong": "wrong",
    "unknown": "unknown",
    True: "correct",
    False: "wrong",
    None: "unknown",
}


@dataclass(frozen=True)
class Case:
    problem: Problem
    steps: tuple[str, ...]  # at least one
    finished: bool  # false for the beginning of a solution


@dataclass(frozen=True)
class Opinion:
    labels: list[Label]  # up to and including the first wrong step
    correction: str | None = None  # for that step

    def of_step(self, index: int) -> Label:
        return self.labels[index] if index < len(self.labels) else "unknown"


def _label(value: Any) -> Label:
    """Not a number, since a score of 1.0 or an index of 0 would otherwise pass for True or False."""
    if not isinstance(value, str | bool | np.bool_ | None) or value not in _LABELS:
        raise CaspoError(
            f"{reprlib.repr(value)} is not a label. Give correct, wrong or unknown, or True, False or None."
        )
    return _LABELS[value]


def opinion_in(reply: Any, case: Case) -> Opinion:
    """The reply is the labels, or the labels and a correction."""
    correction = None
    if isinstance(reply, tuple) and len(reply) == 2 and isinstance(reply[0], list | tuple | np.ndarray):
        reply, correction = reply
    if not isinstance(reply, list | tuple | np.ndarray | Iterator):
        raise CaspoError(
            f"it returned {reprlib.repr(reply)}, and must return a list of labels, or (labels, correction)."
        )
    labels = [_label(each) for each in reply]
    if len(labels) > len(case.steps) or (len(labels) < len(case.steps) and "wrong" not in labels):
        raise CaspoError(
            f"it gave {len(labels)} labels for {len(case.steps)} steps. Label each, or each up to the first wrong one."
        )
    if correction is not None and not (isinstance(correction, str) and correction.strip() and "wrong" in labels):
        raise CaspoError(f"its correction is {reprlib.repr(correction)}. Give the text for a wrong step, or None.")
    return Opinion(labels[: labels.index("wrong") + 1] if "wrong" in labels else labels, correction)
