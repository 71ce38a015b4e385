"""What a critic has to work with during one round: the policy, engines whose tokens are counted, and `label`."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, nullcontext
from typing import Any, Literal, TypeVar

from caspo.core.blame import blaming
from caspo.core.progress import map_concurrently
from caspo.core.records import Problem, Solution
from caspo.critics.protocol import Labeller, review
from caspo.engines.factory import open_engine
from caspo.engines.keeping import codec_of
from caspo.engines.protocol import CountingEngine, Engine
from caspo.inference.policy import Policy, Solver
from caspo.models.codec import Codec
from caspo.models.folders import model_folder
from caspo.recipe.builtin import CRITICS
from caspo.recipe.engine import EngineSettings
from caspo.recipe.schema import Recipe

Group = tuple[Problem, list[Solution]]  # all the solutions of one problem
Resource = TypeVar("Resource")


class Desk(AsyncExitStack):
    """For the solutions that `model` wrote. Leaving it closes whatever was kept open."""

    def __init__(self, model: str, recipe: Recipe, round_: int) -> None:
        super().__init__()
        self.model, self.recipe, self.round = model, recipe, round_
        self.codec = Codec(model_folder(model, weights=False))
        self._engines: list[CountingEngine] = []
        self._kept: dict[object, Any] = {}

    @property
    def generated_tokens(self) -> int:
        return sum(engine.generated_tokens for engine in self._engines)

    @property
    def checks_alternatives(self) -> bool:
        """Whether the pairs depend on the label of an unsure step's alternative."""
        return self.recipe.pairs.drop_correct_alternatives and self.recipe.pairs.rejected == "step"

    async def keep_open(self, opener: Callable[[], AbstractAsyncContextManager[Resource]]) -> Resource:
        """Opens it once for all of the round's shards."""
        if opener not in self._kept:
            self._kept[opener] = await self.enter_async_context(opener())
        resource: Resource = self._kept[opener]
        return resource

    @asynccontextmanager
    async def open_engine(
        self, codec: Codec, settings: EngineSettings, role: Literal["policy", "judge"] = "policy"
    ) -> AsyncIterator[Engine]:
        async with open_engine(codec, settings, role) as engine:
            self._engines.append(CountingEngine(engine))
            yield self._engines[-1]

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
