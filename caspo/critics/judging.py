"""The judge as a run's critic: it labels a shard, and then the policy checks its corrections."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

from caspo.core.progress import map_concurrently
from caspo.core.records import Solution
from caspo.critics.critic import Critic, OwnModel, Reviews
from caspo.critics.desk import Desk, Group
from caspo.critics.judge import JudgeLabeller
from caspo.engines.chat import EngineChat
from caspo.engines.protocol import Chat
from caspo.models.codec import Codec
from caspo.models.folders import model_folder

PROMPT_TOKENS = 160


class JudgeCritic(Critic):
    spends_tokens = uses_policy = keeps_replies = True
    remedy = "Read its replies, in the critique stage's replies.parquet; try a larger judge or critic.judge.max_tokens"

    def check(self) -> None:
        judge = self.recipe.critic.judge
        if judge.chat_template_kwargs and not judge.url:
            codec = Codec(model_folder(judge.model, weights=False))
            codec.check_options(judge.chat_template_kwargs, "critic.judge.chat_template_kwargs")

    def fingerprint(self) -> dict[str, Any]:
        keys = ["model", "max_tokens", "engine.dtype", "engine.context_length", "chat_template_kwargs"]
        if not self.recipe.critic.judge.reasoning:  # a stage that does not name this had a judge that reasons
            keys.append("reasoning")
        return self.recipe.values(*(f"critic.judge.{key}" for key in keys))

    def own_model(self) -> OwnModel | None:
        judge = self.recipe.critic.judge
        if judge.url:
            return None
        remedy = "Lower critic.judge.max_tokens, or choose a judge with a longer context."
        return OwnModel(judge.model, judge.engine, "critic.judge.engine", PROMPT_TOKENS + judge.max_tokens, remedy)

    def readiness(self) -> str | None:
        judge = self.recipe.critic.judge
        if not judge.url:
            return None
        state = "set" if os.environ.get(judge.api_key_env) else "not set, so no key will be sent"
        return f"{judge.model} at {judge.url}; {judge.api_key_env} is {state}"

    def description(self, code: Callable[[str], str]) -> str:
        judge = code(self.recipe.critic.judge.model)
        return f"The judge {judge} saw the reference, checked one step at a time and wrote the corrections."

    @asynccontextmanager
    async def _open_chat(self, desk: Desk) -> AsyncIterator[Chat]:
        judge = self.recipe.critic.judge
        if judge.url:
            from caspo.engines.openai import connect

            async with connect(judge) as chat:
                yield chat
        else:
            codec = Codec(model_folder(judge.model))
            async with desk.open_engine(codec, judge.engine, "judge") as engine:
                yield EngineChat(engine, codec, judge.chat_template_kwargs)

    async def _confirmed(
        self, desk: Desk, judged: list[tuple[JudgeLabeller, list[Solution]]], title: str
    ) -> list[list[Solution]]:
        async with desk.open_policy() as policy:

            async def confirm(group: tuple[JudgeLabeller, list[Solution]]) -> list[Solution]:
                judge, solutions = group
                solver = desk.solver(policy, judge.problem)
                return await asyncio.gather(*(judge.confirm(solver, solution) for solution in solutions))

            return await map_concurrently(confirm, judged, self.recipe.engine.capacity, f"{title}, corrections")

    async def review(self, desk: Desk, groups: list[Group], title: str) -> Reviews:
        """The judge is closed before the policy is opened, so that the two need no more GPUs than one."""
        async with self._open_chat(desk) as chat:
            judges = {id(group): JudgeLabeller(problem, chat, desk.codec, self.recipe) for problem, group in groups}
            limit = self.recipe.critic.judge.engine.capacity
            labelled = await desk.label(groups, lambda _, group: judges[id(group)], limit, title)
        if any(step.correction for group in labelled for solution in group for step in solution.steps):
            labelled = await self._confirmed(desk, list(zip(judges.values(), labelled, strict=True)), title)
        return Reviews(labelled, [reply for judge in judges.values() for reply in judge.replies])
