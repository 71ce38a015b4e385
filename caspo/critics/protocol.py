"""What labels the solutions of one problem, and the review that is built on it."""

import asyncio
from dataclasses import dataclass, replace
from typing import Protocol

from caspo.core.records import Label, Solution, Span


@dataclass(frozen=True)
class Verdicts:
    labels: list[Label]  # up to and including the first wrong step
    correction: Span | None = None  # for that step


class Labeller(Protocol):
    """One is made for each problem, so that it can remember what its solutions have in common."""

    async def label(self, solution: Solution) -> Verdicts: ...

    async def check(self, solution: Solution, index: int, step: Span) -> Label:
        """The label that `step` would get in place of the solution's step at `index`."""
        ...


async def review(labeller: Labeller, solution: Solution, check_alternatives: bool) -> Solution:
    verdicts = await labeller.label(solution)
    steps = list(solution.steps)

    async def mark(index: int, label: Label) -> None:
        step = steps[index]
        steps[index] = replace(step, label=label, correction=verdicts.correction if label == "wrong" else None)
        if label == "correct" and step.alternative and check_alternatives:
            steps[index] = replace(
                steps[index], alternative_label=await labeller.check(solution, index, step.alternative)
            )

    await asyncio.gather(*(mark(index, label) for index, label in enumerate(verdicts.labels)))
    return replace(solution, steps=steps)
