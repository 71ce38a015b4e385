"""Opens the recipe's critic, with whichever models it needs."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field

from caspo.codec import Codec
from caspo.critics.judge import JudgeCritic, JudgeReply
from caspo.critics.protocol import Critic, review
from caspo.critics.reference import ReferenceCritic
from caspo.critics.rollout import RolloutCritic
from caspo.engines.chat import EngineChat
from caspo.engines.factory import open_engine
from caspo.engines.protocol import Chat, CountingEngine, Engine
from caspo.models import model_folder
from caspo.policy import Policy, Solver
from caspo.progress import map_concurrently
from caspo.recipe.schema import Recipe
from caspo.records import Problem, Solution

Group = tuple[Problem, list[Solution]]  # all the solutions of one problem


@dataclass(frozen=True)
class Reviews:
    solutions: list[Solution]  # labelled, in the order in which they were given
    generated_tokens: int  # those of a judge at a URL are not known
    replies: list[JudgeReply]  # empty unless the critic is a judge


@dataclass
class Reviewer:
    """Labels solutions that `model` wrote."""

    model: str
    recipe: Recipe
    round: int
    codec: Codec
    policy: Policy | None = None  # open throughout, for rollouts
    _engines: list[CountingEngine] = field(default_factory=list)

    @property
    def _generated_tokens(self) -> int:
        return sum(engine.generated_tokens for engine in self._engines)

    def _counted(self, engine: Engine) -> Engine:
        self._engines.append(CountingEngine(engine))
        return self._engines[-1]

    @asynccontextmanager
    async def open_policy(self) -> AsyncIterator[Policy]:
        codec = Codec(model_folder(self.model))  # with the weights, which labelling alone does not fetch
        async with open_engine(codec, self.recipe.engine) as engine:
            yield Policy(self._counted(engine), codec, self.recipe)

    @asynccontextmanager
    async def _open_judge(self) -> AsyncIterator[Chat]:
        judge = self.recipe.critic.judge
        if judge.url:
            from caspo.engines.openai import connect

            async with connect(judge) as chat:
                yield chat
        else:
            codec = Codec(model_folder(judge.model))
            async with open_engine(codec, judge.engine, "judge") as engine:
                yield EngineChat(self._counted(engine), codec)

    def _solver(self, policy: Policy, problem: Problem) -> Solver:
        return Solver(policy, problem, self.recipe.generate.max_tokens)

    async def _label(
        self, groups: list[Group], critic_of: Callable[[int], Critic], limit: int, title: str
    ) -> list[list[Solution]]:
        check = self.recipe.pairs.drop_correct_alternatives and self.recipe.pairs.rejected == "step"

        async def work(number: int) -> list[Solution]:
            critic, (_, solutions) = critic_of(number), groups[number]
            return await asyncio.gather(*(review(critic, solution, check) for solution in solutions))

        return await map_concurrently(work, range(len(groups)), limit, title)

    async def _judge(self, groups: list[Group], title: str) -> tuple[list[list[Solution]], list[JudgeReply]]:
        """The judge is closed before the policy is opened, so that the two need no more GPUs than one."""
        recipe = self.recipe
        async with self._open_judge() as chat:
            judges = [JudgeCritic(problem, chat, self.codec, recipe) for problem, _ in groups]
            labelled = await self._label(groups, judges.__getitem__, recipe.critic.judge.engine.capacity, title)
        if any(step.correction for group in labelled for solution in group for step in solution.steps):
            async with self.open_policy() as policy:

                async def confirm(judged: tuple[JudgeCritic, list[Solution]]) -> list[Solution]:
                    judge, solutions = judged
                    solver = self._solver(policy, judge.problem)
                    return await asyncio.gather(*(judge.confirm(solver, solution) for solution in solutions))

                judged = list(zip(judges, labelled, strict=True))
                labelled = await map_concurrently(confirm, judged, recipe.engine.capacity, f"{title}, corrections")
        return labelled, [reply for judge in judges for reply in judge.replies]

    def _critic(self, problem: Problem, solutions: list[Solution]) -> Critic:
        if self.policy:
            return RolloutCritic(self._solver(self.policy, problem), solutions, self.round)
        return ReferenceCritic(problem, self.codec, self.recipe.steps)

    async def __call__(self, groups: list[Group], title: str) -> Reviews:
        before, replies = self._generated_tokens, list[JudgeReply]()
        if self.policy:
            self.policy.engine.start_afresh()
        if self.recipe.critic.kind == "judge":
            labelled, replies = await self._judge(groups, title)
        else:
            limit = self.recipe.engine.capacity
            labelled = await self._label(groups, lambda number: self._critic(*groups[number]), limit, title)
        return Reviews([solution for group in labelled for solution in group], self._generated_tokens - before, replies)


@asynccontextmanager
async def open_reviewer(model: str, recipe: Recipe, round_: int) -> AsyncIterator[Reviewer]:
    reviewer = Reviewer(model, recipe, round_, Codec(model_folder(model, weights=False)))
    async with AsyncExitStack() as stack:
        if recipe.critic.kind == "rollout":
            reviewer.policy = await stack.enter_async_context(reviewer.open_policy())
        yield reviewer
