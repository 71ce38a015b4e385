"""What labels the solutions of one problem, and the review that is built on it."""

import asyncio
from dataclasses import dataclass, replace
from typing import Protocol

from caspo.core.records import Label, Solution, Span
from caspo.models.codec import Codec
from caspo.recipe.schema import StepSettings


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


def written_step(text: str, last: bool, codec: Codec, settings: StepSettings) -> Span:
    """A correction that the policy did not sample. Only one that ends the solution ends in the end token."""
    if last:
        return Span(text, [*codec.encode(text), codec.end_id])
    text += settings.separator
    # Followed by a word, the separator is tokenized as it is inside a solution.
    inside, alone = codec.encode(text + "So"), codec.encode(text)
    return Span(text, inside[:-1] if codec.decode(inside[:-1]) == text else alone)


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
