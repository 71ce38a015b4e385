"""Opens the recipe's critic, with whichever model it needs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from caspo.codec import Codec
from caspo.critics.judge import JudgeCritic
from caspo.critics.protocol import Critic, review
from caspo.critics.reference import ReferenceCritic
from caspo.critics.rollout import RolloutCritic
from caspo.engines.chat import EngineChat
from caspo.engines.factory import open_engine
from caspo.engines.protocol import Chat, CountingEngine
from caspo.models import model_folder
from caspo.policy import Policy, Solver
from caspo.recipe.schema import Recipe
from caspo.records import Problem, Solution


@dataclass
class Reviewer:
    """Labels all the solutions of one problem."""

    recipe: Recipe
    round: int
    codec: Codec
    engine: CountingEngine | None = None  # the policy's or the judge's
    chat: Chat | None = None

    @property
    def generated_tokens(self) -> int:
        """So far. Those of a judge at a URL are not known."""
        return self.engine.generated_tokens if self.engine else 0

    def _critic(self, problem: Problem, solutions: list[Solution]) -> Critic:
        if self.chat:
            return JudgeCritic(problem, self.chat, self.codec, self.recipe)
        if self.engine:
            solver = Solver(Policy(self.engine, self.codec, self.recipe), problem, self.recipe.generate.max_tokens)
            return RolloutCritic(solver, solutions, self.round)
        return ReferenceCritic(problem, self.codec, self.recipe.steps)

    async def __call__(self, problem: Problem, solutions: list[Solution]) -> list[Solution]:
        critic, pairs = self._critic(problem, solutions), self.recipe.pairs
        check = pairs.drop_correct_alternatives and pairs.rejected == "step"
        return list(await asyncio.gather(*(review(critic, solution, check) for solution in solutions)))


@asynccontextmanager
async def open_reviewer(model: str, recipe: Recipe, round_: int) -> AsyncIterator[Reviewer]:
    """For solutions that `model` wrote."""
    kind, judge = recipe.critic.kind, recipe.critic.judge
    reviewer = Reviewer(recipe, round_, Codec(model_folder(model, weights=kind == "rollout")))
    async with AsyncExitStack() as stack:
        if kind == "rollout":
            engine = await stack.enter_async_context(open_engine(reviewer.codec, recipe.engine))
            reviewer.engine = CountingEngine(engine)
        elif kind == "judge" and judge.url:
            from caspo.engines.openai import connect

            reviewer.chat = await stack.enter_async_context(connect(judge))
        elif kind == "judge":
            codec = Codec(model_folder(judge.model))
            reviewer.engine = CountingEngine(await stack.enter_async_context(open_engine(codec, judge.engine, "judge")))
            reviewer.chat = EngineChat(reviewer.engine, codec)
        yield reviewer
