"""A critic without a model. A worked solution shows which steps are wrong, and supplies their corrections."""

from collections.abc import Callable
from dataclasses import replace

from caspo.core.records import Label, Problem, Solution, Span
from caspo.critics.critic import Critic, Reviews
from caspo.critics.desk import Desk, Group
from caspo.critics.protocol import Verdicts, written_step
from caspo.grading.reference import Reference
from caspo.models.codec import Codec
from caspo.recipe.schema import StepSettings


class ReferenceLabeller:
    def __init__(self, problem: Problem, codec: Codec, settings: StepSettings) -> None:
        self.reference, self.codec, self.settings = Reference(problem), codec, settings

    async def label(self, solution: Solution) -> Verdicts:
        texts = [step.text for step in solution.steps]
        # A solution that ran out of tokens may stop in the middle of a number.
        complete = texts if solution.finish == "end" else texts[:-1]
        labels = self.reference.labels(complete, solution.finish == "end")
        if "wrong" not in labels:
            return Verdicts([*labels, "unknown"] if len(labels) < len(texts) else labels)
        line, lines = self.reference.next_line(texts[: len(labels) - 1]), self.reference.lines
        if line is None or not self.reference.calculations:
            return Verdicts(labels)
        correction, *rest = (
            written_step(lines[index], index == len(lines) - 1, self.codec, self.settings)
            for index in range(line, len(lines))
        )
        return Verdicts(labels, replace(correction, tail_ids=[token for step in rest for token in step.token_ids]))

    async def check(self, solution: Solution, index: int, step: Span) -> Label:
        texts = [*(earlier.text for earlier in solution.steps[:index]), step.text]
        return self.reference.labels(texts, step.token_ids[-1] in self.codec.end_ids)[-1]


class ReferenceCritic(Critic):
    from_worked_solutions = True
    remedy = "It can check only plain calculations that the worked solution has too: set critic.kind=forks"

    def description(self, code: Callable[[str], str]) -> str:
        return (
            "A program checked each step's arithmetic and compared it with a worked solution, "
            "which also supplied the corrections."
        )

    async def review(self, desk: Desk, groups: list[Group], title: str) -> Reviews:
        def labeller(problem: Problem, _: list[Solution]) -> ReferenceLabeller:
            return ReferenceLabeller(problem, desk.codec, self.recipe.steps)

        return Reviews(await desk.label(groups, labeller, self.recipe.engine.capacity, title))
