"""A user's strategy: a function that draws solutions and chooses among them, or a whole `Strategy`."""

import asyncio
import inspect
import reprlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count as numbers
from typing import Any

from caspo.core.blame import blaming, check_parameters
from caspo.core.errors import CaspoError
from caspo.core.plugins import load_object
from caspo.core.records import Branch, Step, Trace, text_of
from caspo.engines.protocol import Completion
from caspo.inference.policy import Solver, has_ended
from caspo.inference.strategies.sampling import SAMPLING, sample_seed
from caspo.inference.strategies.strategy import Strategy, branch_of


@dataclass(frozen=True)
class Candidate:
    """One solution that the model wrote."""

    branch: Branch
    trace: Trace = field(repr=False)

    @property
    def steps(self) -> list[Step]:
        return self.branch.steps

    @property
    def text(self) -> str:
        return text_of(self.steps)

    @property
    def answer(self) -> str | None:
        return self.branch.answer

    @property
    def confidence(self) -> float:
        return self.branch.confidence

    @property
    def finished(self) -> bool:
        return self.branch.status == "finished"


class Sampler:
    """The model, for one question. Its samples are numbered as self-consistency's are, so the two share them."""

    def __init__(self, solver: Solver) -> None:
        self._solver, self._numbers = solver, numbers()

    async def _write(self, begun: Trace, temperature: float, number: int) -> Candidate:
        solver, whole = self._solver, Completion(begun, "end")
        if not has_ended(solver.codec, begun.token_ids):
            drawing = (temperature, solver.recipe.evaluate.top_p, sample_seed(solver, number)) if temperature else ()
            rest = await solver.sample(begun.token_ids, *drawing)
            whole = Completion(begun + rest.trace, rest.finish)
        return Candidate(branch_of(solver, whole), whole.trace)

    async def _draw(self, begun: Trace, count: int | None, temperature: float | None) -> list[Candidate]:
        settings = self._solver.recipe.evaluate
        count = settings.samples if count is None else count
        temperature = settings.temperature if temperature is None else temperature
        if not temperature >= 0:
            raise CaspoError(f"a temperature must be 0 or more, and it is {temperature}.")
        return await asyncio.gather(*(self._write(begun, temperature, next(self._numbers)) for _ in range(count)))

    async def greedy(self) -> Candidate:
        return await self._write(Trace(), 0, 0)

    async def sample(self, count: int | None = None, temperature: float | None = None) -> list[Candidate]:
        """New solutions on each call. The defaults are `evaluate.samples` and `evaluate.temperature`."""
        return await self._draw(Trace(), count, temperature)

    async def redo(
        self, solution: Candidate, step: int, count: int | None = None, temperature: float | None = None
    ) -> list[Candidate]:
        """As `sample`, but each keeps `solution.steps[:step]`."""
        kept = sum(len(each.token_ids) for each in solution.steps[:step])
        return await self._draw(solution.trace[:kept], count, temperature)


def _all_of(kind: type, returned: Any, wanted: str) -> list[Any]:
    if not isinstance(returned, list | tuple) or not returned or not all(isinstance(each, kind) for each in returned):
        raise CaspoError(f"it returned {reprlib.repr(returned)}, and must return {wanted}.")
    return list(returned)


async def _chosen_by(function: Callable[[str, Sampler], Awaitable[Any]], solver: Solver) -> list[Branch]:
    returned = await function(solver.problem.question, Sampler(solver))
    chosen = [returned] if isinstance(returned, Candidate) else returned
    return [each.branch for each in _all_of(Candidate, chosen, "one of the model's solutions, or a list of them")]


def own_strategy(reference: str) -> Strategy:
    strategy, subject = load_object(reference), f"The strategy {reference}"
    with blaming(subject, "to start"):
        if inspect.iscoroutinefunction(strategy):
            check_parameters(strategy, "question", "model")
            strategy = Strategy(partial(_chosen_by, strategy), SAMPLING)
        elif isinstance(strategy, Strategy):
            check_parameters(strategy.explore, "solver")
        else:
            raise CaspoError("it must be an `async def NAME(question, model)`, or a Strategy.")

    async def explore(solver: Solver) -> list[Branch]:
        with blaming(subject, f"on problem {solver.problem.id}"):
            return _all_of(Branch, await strategy.explore(solver), "a list of one Branch or more")

    def score(right: list[bool], chosen: int) -> float:
        with blaming(subject, "to score an attempt"):
            if not 0 <= (value := float(strategy.score(right, chosen))) <= 1:
                raise CaspoError(f"a score must be from 0 to 1, and it is {value}.")
            return value

    return replace(strategy, explore=explore, score=score)
