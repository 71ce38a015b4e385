"""Opens the recipe's critic, with whichever model it needs."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager

from caspo.codec import Codec
from caspo.critics.judge import JudgeCritic
from caspo.critics.protocol import Critic, review
from caspo.critics.reference import ReferenceCritic
from caspo.critics.rollout import RolloutCritic
from caspo.engines.chat import EngineChat
from caspo.engines.factory import open_engine
from caspo.engines.protocol import Chat
from caspo.models import model_folder
from caspo.policy import Solver, open_policy
from caspo.recipe.schema import JudgeSettings, Recipe
from caspo.records import Problem, Solution

Reviewer = Callable[[Problem, list[Solution]], Awaitable[list[Solution]]]


async def _open_judge(stack: AsyncExitStack, settings: JudgeSettings) -> Chat:
    if settings.url:
        from caspo.engines.openai import connect

        return await stack.enter_async_context(connect(settings))
    codec = Codec(model_folder(settings.model))
    return EngineChat(await stack.enter_async_context(open_engine(codec, settings.engine, "judge")), codec)


@asynccontextmanager
async def open_reviewer(model: str, recipe: Recipe, round_: int) -> AsyncIterator[Reviewer]:
    """Yields a function that labels all the solutions of one problem, which `model` wrote."""
    async with AsyncExitStack() as stack:
        kind = recipe.critic.kind
        policy = await stack.enter_async_context(open_policy(model, recipe)) if kind == "rollout" else None
        chat = await _open_judge(stack, recipe.critic.judge) if kind == "judge" else None
        codec = policy.codec if policy else Codec(model_folder(model, weights=False))

        def critic_for(problem: Problem, solutions: list[Solution]) -> Critic:
            if policy:
                return RolloutCritic(Solver(policy, problem, recipe.generate.max_tokens), solutions, round_)
            if chat:
                return JudgeCritic(problem, chat, codec, recipe)
            return ReferenceCritic(problem, codec, recipe.steps)

        async def reviewer(problem: Problem, solutions: list[Solution]) -> list[Solution]:
            critic = critic_for(problem, solutions)
            check = recipe.pairs.drop_correct_alternatives and recipe.pairs.rejected == "step"
            return list(await asyncio.gather(*(review(critic, solution, check) for solution in solutions)))

        yield reviewer
