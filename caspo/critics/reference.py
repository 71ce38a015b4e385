"""A critic without a model. A worked solution shows which steps are wrong, and supplies their corrections."""

from collections.abc import Callable
from dataclasses import replace

from caspo.core.records import Label, Problem, Solution, Span
from caspo.critics.critic import Critic, Reviews
from caspo.critics.desk import Desk, Group
from caspo.critics.protocol import Labeller, Verdicts
from caspo.critics.written import Slot, written_step
from caspo.grading import rule_named
from caspo.grading.problems import is_boxed
from caspo.grading.reference import Reference
from caspo.method.prefixes import common_length
from caspo.method.steps import split
from caspo.models.codec import Codec
from caspo.models.thinking import worked_solution_ids
from caspo.recipe.schema import Recipe, StepSettings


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
        slot, written = Slot.of(solution, len(labels) - 1, self.codec), []
        for index in range(line, len(lines)):
            written.append(written_step(lines[index], index == len(lines) - 1, self.codec, self.settings, slot))
            slot = slot.after(written[-1])
        correction, *rest = written
        return Verdicts(labels, replace(correction, tail_ids=[token for step in rest for token in step.token_ids]))

    async def check(self, solution: Solution, index: int, step: Span) -> Label:
        texts = [*(earlier.text for earlier in solution.steps[:index]), step.text]
        return self.reference.labels(texts, step.token_ids[-1] in self.codec.end_ids)[-1]


class VerbatimLabeller:
    """For tasks without calculations to check: a wrong solution goes wrong where it leaves the worked one."""

    def __init__(self, problem: Problem, prompt_ids: list[int], codec: Codec, recipe: Recipe) -> None:
        self.steps: list[Span] = []
        if problem.solution:
            ids, settings = worked_solution_ids(problem, prompt_ids, codec, recipe), recipe.steps
            pieces = codec.pieces(ids, opened=codec.opened_by(prompt_ids))
            self.steps = [Span("".join(pieces[span]), ids[span], ids[span.stop :]) for span in split(pieces, settings)]

    async def label(self, solution: Solution) -> Verdicts:
        texts = [step.text for step in solution.steps]
        if solution.correct:
            return Verdicts(["correct"] * len(texts))
        shared = common_length(texts, [step.text for step in self.steps])
        labels: list[Label] = ["correct"] * shared
        if shared in (len(texts), len(self.steps)):
            return Verdicts(labels + ["unknown"] * (len(texts) - shared))
        if solution.finish != "end" and self.steps[shared].text.startswith(texts[shared]):  # it only ran out of tokens
            return Verdicts([*labels, "unknown"])
        return Verdicts([*labels, "wrong"], self.steps[shared])

    async def check(self, solution: Solution, index: int, step: Span) -> Label:
        texts = [*(earlier.text for earlier in solution.steps[:index]), step.text]
        return "correct" if texts == [each.text for each in self.steps[: index + 1]] else "unknown"


class ReferenceCritic(Critic):
    from_worked_solutions = uses_engines_alone = True
    remedy = "It can check only plain calculations that the worked solution has too: set critic.kind=forks"

    def description(self, code: Callable[[str], str]) -> str:
        if not rule_named(self.recipe.data.rule_name).boxed:
            return (
                "A wrong solution's first step that differs from a worked solution's is `wrong`, and that corrects it."
            )
        return (
            "A program checked each step's arithmetic and compared it with a worked solution, "
            "which also supplied the corrections."
        )

    async def review(self, desk: Desk, groups: list[Group], title: str) -> Reviews:
        def labeller(problem: Problem, solutions: list[Solution]) -> Labeller:
            if is_boxed(problem):
                return ReferenceLabeller(problem, desk.codec, self.recipe.steps)
            return VerbatimLabeller(problem, solutions[0].prompt_ids, desk.codec, self.recipe)

        return Reviews(await desk.label(groups, labeller, self.recipe.engine.capacity, title))
