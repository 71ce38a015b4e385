"""What a critic has to work with during one round: the policy, engines whose tokens are counted, and `label`."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Hashable, Iterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Literal

from caspo.core.blame import blaming
from caspo.core.progress import map_concurrently
from caspo.core.records import Problem, Solution
from caspo.critics.protocol import Labeller, review
from caspo.engines.factory import open_engine
from caspo.engines.keeping import codec_of
from caspo.engines.protocol import Completion, CountingEngine, Engine, Request
from caspo.inference.policy import Policy, Solver
from caspo.models.codec import Codec
from caspo.models.folders import model_folder
from caspo.recipe.builtin import CRITICS
from caspo.recipe.engine import EngineSettings
from caspo.recipe.schema import Recipe

Group = tuple[Problem, list[Solution]]  # all the solutions of one problem


@dataclass
class TokenCount:
    tokens: int = 0


_count: ContextVar[TokenCount | None] = ContextVar("count", default=None)


@contextmanager
def counting_tokens() -> Iterator[TokenCount]:
    """Those that a desk's engines generate for this task and the tasks that it starts, and so for one shard."""
    count = TokenCount()
    token = _count.set(count)
    try:
        yield count
    finally:
        _count.reset(token)


class _Counted(CountingEngine):
    async def generate(self, request: Request) -> Completion:
        completion = await super().generate(request)
        if count := _count.get():
            count.tokens += len(completion.trace)
        return completion


class Desk(AsyncExitStack):
    """For the solutions that `model` wrote. Leaving it closes whatever was kept open."""

    def __init__(self, model: str, recipe: Recipe, round_: int) -> None:
        super().__init__()
        self.model, self.recipe, self.round = model, recipe, round_
        self.codec = Codec(model_folder(model, weights=False))
        self._kept: dict[object, Any] = {}
        self._opening: dict[object, asyncio.Lock] = defaultdict(asyncio.Lock)

    @property
    def checks_alternatives(self) -> bool:
        """Whether the pairs depend on the label of an unsure step's alternative."""
        return self.recipe.pairs.drop_correct_alternatives and self.recipe.pairs.rejected == "step"

    async def keep_open[Resource](
        self, opener: Callable[..., AbstractAsyncContextManager[Resource]], *arguments: Hashable
    ) -> Resource:
        """Opens it once for all of the round's shards."""
        key = (opener, *arguments)
        async with self._opening[key]:
            if key not in self._kept:
                self._kept[key] = await self.enter_async_context(opener(*arguments))
        resource: Resource = self._kept[key]
        return resource

    async def put_away(self) -> None:
        """Closes what was kept open, so that another model can have its devices."""
        self._kept.clear()
        await self.aclose()

    @asynccontextmanager
    async def open_engine(
        self, codec: Codec, settings: EngineSettings, role: Literal["policy", "judge"] = "policy"
    ) -> AsyncIterator[Engine]:
        async with open_engine(codec, settings, role) as engine:
            yield _Counted(engine)

    @asynccontextmanager
    async def open_policy(self) -> AsyncIterator[Policy]:
        codec = codec_of(self.model)  # with the weights, which labelling alone does not fetch
        async with self.open_engine(codec, self.recipe.engine) as engine:
            yield Policy(engine, codec, self.recipe)

    def solver(self, policy: Policy, problem: Problem) -> Solver:
        return Solver(policy, problem, self.recipe.generate.max_tokens)

    async def label(
        self, groups: list[Group], labeller_of: Callable[[Problem, list[Solution]], Labeller], limit: int, title: str
    ) -> list[list[Solution]]:
        """Each group's solutions with their labels. `limit` groups are under review at a time."""
        kind, check = self.recipe.critic.kind, self.checks_alternatives

        async def work(group: Group) -> list[Solution]:
            problem, solutions = group
            with nullcontext() if kind in CRITICS else blaming(f"The critic {kind}", f"on problem {problem.id}"):
                labeller = labeller_of(problem, solutions)
                return await asyncio.gather(*(review(labeller, solution, check) for solution in solutions))

        return await map_concurrently(work, groups, limit, title)
