"""Critics that read a solution as text. Tokens, alternatives and missing corrections are seen to here."""

import asyncio
import inspect
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from typing import Any

from caspo.core.blame import blaming, check_parameters
from caspo.core.errors import CaspoError
from caspo.core.progress import map_concurrently
from caspo.core.records import Problem, Solution, Span
from caspo.critics.cases import Case, Opinion, opinion_in
from caspo.critics.critic import Critic, Reviews
from caspo.critics.desk import Desk, Group
from caspo.critics.resampling import resampled, uncorrected_step, with_step
from caspo.critics.written import Slot, written_step
from caspo.inference.policy import has_ended, is_right
from caspo.method.steps import split
from caspo.recipe.schema import Recipe

Place = tuple[int, int]  # of a solution: its group's number, and its own in the group


def _each(groups: list[Group]) -> Iterator[tuple[Place, Problem, Solution]]:
    for number, (problem, solutions) in enumerate(groups):
        for position, solution in enumerate(solutions):
            yield (number, position), problem, solution


def _put(groups: list[Group], place: Place, index: int, **changes: object) -> None:
    solutions = groups[place[0]][1]
    solutions[place[1]] = with_step(solutions[place[1]], index, **changes)


def _texts(solution: Solution, end: int | None) -> tuple[str, ...]:
    return tuple(step.text for step in solution.steps[:end])


def _written(desk: Desk, problem: Problem, solution: Solution, index: int, text: str) -> Span:
    """It ends the solution only if it replaces the last step, and makes the solution right."""
    text, settings, slot = text.rstrip(), desk.recipe.steps, Slot.of(solution, index, desk.codec)
    closing = written_step(text, True, desk.codec, settings, slot)
    whole = solution.prefix_ids(index)[len(solution.prompt_ids) :] + closing.token_ids
    if index == len(solution.steps) - 1 and is_right(desk.codec, problem, solution.prompt_ids, whole, desk.recipe.data):
        return closing
    return written_step(text, False, desk.codec, settings, slot)


class TextCritic(Critic):
    """Define `label`, or `label_all` to work in batches."""

    spends_tokens = uses_policy = uses_rollouts = True
    concurrency = 16  # calls of an `async def label` that may wait at once

    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        if type(self).label_all is TextCritic.label_all:
            if type(self).label is TextCritic.label:
                raise CaspoError("a TextCritic must define `label` or `label_all`.")
            check_parameters(self.label, "problem", "steps", "finished")

    def label(self, problem: Problem, steps: list[str], finished: bool) -> Any:
        """A label for each step up to the first wrong one; or those, and the text that should replace that step."""
        raise NotImplementedError

    async def label_all(self, cases: list[Case], title: str) -> list[Any]:
        """What `label` would return for each."""

        async def work(case: Case) -> Opinion:
            await asyncio.sleep(0)  # a plain `label` never waits, so a failure or Ctrl-C would not stop the others
            with blaming(self.title, f"on problem {case.problem.id}"):
                reply = self.label(case.problem, list(case.steps), case.finished)
                return opinion_in(await reply if inspect.isawaitable(reply) else reply, case)

        return await map_concurrently(work, cases, self.concurrency, title)

    def loaded(self) -> AbstractContextManager[object]:
        """Labelling happens inside this, and the policy runs outside it, so the two can share a GPU."""
        return nullcontext()

    @contextmanager
    def _labelling(self) -> Iterator[None]:
        with self.loaded():
            yield
        if self.own_model():
            from caspo.models.devices import release_memory

            release_memory()

    async def _ask(self, cases: dict[Any, Case], title: str) -> dict[Any, Opinion]:
        """Equal cases are asked once."""

        def identity(case: Case) -> object:
            return id(case.problem), case.steps, case.finished

        distinct = {identity(case): case for case in cases.values()}
        replies = await self.label_all(list(distinct.values()), title) if distinct else []
        if not isinstance(replies, list) or len(replies) != len(distinct):
            raise CaspoError(f"`label_all` must return a list with one reply for each of its {len(distinct)} cases.")
        opinions = {}
        for case, reply in zip(distinct.values(), replies, strict=True):
            with blaming(self.title, f"on problem {case.problem.id}"):
                opinions[identity(case)] = reply if isinstance(reply, Opinion) else opinion_in(reply, case)
        return {key: opinions[identity(case)] for key, case in cases.items()}

    async def _label_steps(self, desk: Desk, groups: list[Group], title: str) -> None:
        """A step that was cut off, perhaps inside a word, is not shown to the critic."""
        cases = {}
        for place, problem, solution in _each(groups):
            finished = solution.finish == "end"
            if steps := _texts(solution, None if finished else -1):
                cases[place] = Case(problem, steps, finished)
        opinions = await self._ask(cases, title)
        for place, problem, solution in _each(groups):
            opinion = opinions.get(place, Opinion([]))
            for index in range(len(opinion.labels if "wrong" in opinion.labels else solution.steps)):
                _put(groups, place, index, label=opinion.of_step(index))
            if opinion.correction:
                index = len(opinion.labels) - 1
                _put(groups, place, index, correction=_written(desk, problem, solution, index, opinion.correction))

    async def _label_alternatives(self, desk: Desk, groups: list[Group], title: str) -> None:
        cases = {
            (place, index): Case(
                problem, (*_texts(solution, index), other.text), has_ended(desk.codec, other.token_ids)
            )
            for place, problem, solution in _each(groups)
            for index, step in enumerate(solution.steps)
            if step.label == "correct" and (other := step.alternative)
        }
        for (place, index), opinion in (await self._ask(cases, title)).items():
            _put(groups, place, index, alternative_label=opinion.of_step(index))

    async def _resample(self, desk: Desk, groups: list[Group], title: str) -> list[Group]:
        if not self.own_model():
            return await resampled(desk, await desk.keep_open(desk.open_policy), groups, title)
        async with desk.open_policy() as policy:
            return await resampled(desk, policy, groups, title)

    async def _vet(self, desk: Desk, groups: list[Group], retried: dict[Place, int], title: str) -> None:
        """Where the wrong step led to the right answer too, only the critic can say that the new one is better."""
        cases = {}
        for place, problem, solution in _each(groups):
            if place in retried and solution.correct and (new := solution.steps[retried[place]].correction):
                pieces = desk.codec.pieces(new.tail_ids)
                later = ("".join(pieces[span]) for span in split(pieces, self.recipe.steps))
                cases[place] = Case(problem, (*_texts(solution, retried[place]), new.text, *later), True)
        if not cases:
            return
        with self._labelling():
            opinions = await self._ask(cases, title)
        for place, opinion in opinions.items():
            if opinion.of_step(retried[place]) == "wrong":
                _put(groups, place, retried[place], correction=None)
            elif "wrong" in opinion.labels:  # further on, so the way to the answer is not one to learn
                new = groups[place[0]][1][place[1]].steps[retried[place]].correction
                _put(groups, place, retried[place], correction=new and replace(new, tail_ids=[]))

    async def review(self, desk: Desk, groups: list[Group], title: str) -> Reviews:
        groups = [(problem, list(solutions)) for problem, solutions in groups]  # each pass changes these in place
        with self._labelling():
            await self._label_steps(desk, groups, title)
            if desk.checks_alternatives:
                await self._label_alternatives(desk, groups, f"{title}, alternatives")
        retried = {place: index for place, _, each in _each(groups) if (index := uncorrected_step(each)) is not None}
        if retried:
            groups = await self._resample(desk, groups, f"{title}, corrections")
            await self._vet(desk, groups, retried, f"{title}, second look")
        return Reviews([solutions for _, solutions in groups])


class FunctionCritic(TextCritic):
    """A user's `def NAME(problem, steps)`, which is also told whether the solution is `finished` if it asks."""

    def __init__(self, recipe: Recipe, function: Callable[..., Any]) -> None:
        super().__init__(recipe)
        self.function = function
        self.asks = callable(function) and "finished" in inspect.signature(function).parameters
        check_parameters(function, "problem", "steps", **self._extra(True))

    def _extra(self, finished: bool) -> dict[str, bool]:
        return {"finished": finished} if self.asks else {}

    def label(self, problem: Problem, steps: list[str], finished: bool) -> Any:
        return self.function(problem, steps, **self._extra(finished))
