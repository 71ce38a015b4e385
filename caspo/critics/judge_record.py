"""What a judge said of one problem's solutions. With it, its corrections can be confirmed once the judge has gone."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from caspo.core.records import Label, Problem, Solution
from caspo.critics.corrections import finished
from caspo.inference.policy import Solver

Subject = Literal["step", "alternative", "correction"]


@dataclass(frozen=True)
class JudgeReply:
    """What the judge said about one step of one solution, and what was made of it."""

    problem_id: str
    sample: int
    step: int
    about: Subject
    text: str
    verdict: Label | None = None  # the judge's own, which the graded answer may overrule
    probability: float | None = None  # of the word that the verdict was read from, where tokens can be seen
    note: str | None = None  # why the verdict or the correction was not used


class JudgeRecord:
    def __init__(self, problem: Problem, replies: Iterable[JudgeReply] = ()) -> None:
        self.problem = problem
        self._replies = {(reply.sample, reply.step, reply.about): reply for reply in replies}

    @property
    def replies(self) -> list[JudgeReply]:
        """In the order of the solutions, whichever was answered first."""
        subjects = get_args(Subject)
        return sorted(self._replies.values(), key=lambda reply: (reply.sample, reply.step, subjects.index(reply.about)))

    def _keep(self, solution: Solution, index: int, about: Subject, text: str, **details: Any) -> None:
        reply = JudgeReply(self.problem.id, solution.sample, index, about, text, **details)
        self._replies[solution.sample, index, about] = reply

    async def confirm(self, solver: Solver, solution: Solution) -> Solution:
        """The reviewed solution, which keeps its correction only if the policy goes on from it to the right answer."""
        steps = list(solution.steps)
        for index, step in enumerate(steps):
            if step.correction:
                found = await finished(solver, solution, index, step.correction)
                steps[index] = replace(step, correction=None if isinstance(found, str) else found)
                if isinstance(found, str):
                    proposed = self._replies[solution.sample, index, "correction"]
                    self._keep(solution, index, "correction", proposed.text, note=found)
        return replace(solution, steps=steps)
