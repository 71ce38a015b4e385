"""The judge as a run's critic: it labels the solutions, and then the policy checks its corrections."""

import asyncio
import math
import os
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

from caspo.core.progress import map_concurrently
from caspo.core.records import Solution
from caspo.critics.critic import Critic, OwnModel, Reviews
from caspo.critics.desk import Desk, Group
from caspo.critics.judge import JudgeLabeller
from caspo.critics.judge_record import JudgeRecord, JudgeReply
from caspo.engines.chat import EngineChat
from caspo.engines.protocol import Chat
from caspo.models.codec import Codec
from caspo.models.folders import model_folder

PROMPT_TOKENS = 160


class JudgeCritic(Critic):
    spends_tokens = uses_policy = keeps_replies = confirms = uses_engines_alone = True
    remedy = "Read its replies, in the critique stage's replies.parquet; try a larger judge or critic.judge.max_tokens"

    def check(self) -> None:
        judge = self.recipe.critic.judge
        if judge.chat_template_kwargs and not judge.url:
            codec = Codec(model_folder(judge.model, weights=False))
            codec.check_options(judge.chat_template_kwargs, "critic.judge.chat_template_kwargs")

    def fingerprint(self) -> dict[str, Any]:
        keys = ["model", "max_tokens", "max_steps", "engine.dtype", "engine.context_length", "chat_template_kwargs"]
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

    def _problems_at_once(self, groups: list[Group]) -> int:
        """Enough to keep the judge's batch full, and no more, so that the steps so far stay in its cache."""
        judge, samples = self.recipe.critic.judge, max((len(solutions) for _, solutions in groups), default=1)
        return math.ceil(2 * (judge.concurrency if judge.url else judge.engine.capacity) / samples)

    async def review(self, desk: Desk, groups: list[Group], title: str) -> Reviews:
        """Its corrections are only proposals."""
        chat = await desk.keep_open(self._open_chat, desk)
        if isinstance(chat, EngineChat):
            chat.engine.start_afresh()
        judges = {id(group): JudgeLabeller(problem, chat, desk.codec, self.recipe) for problem, group in groups}
        labelled = await desk.label(groups, lambda _, group: judges[id(group)], self._problems_at_once(groups), title)
        return Reviews(labelled, [reply for judge in judges.values() for reply in judge.replies])

    async def confirm(self, desk: Desk, groups: list[Group], replies: list[JudgeReply], title: str) -> Reviews:
        """The judge is put away before this, so that it and the policy need no more GPUs than one."""
        if not any(step.correction for _, solutions in groups for solution in solutions for step in solution.steps):
            return Reviews([solutions for _, solutions in groups], replies)
        policy = await desk.keep_open(desk.open_policy)
        policy.engine.start_afresh()
        said = defaultdict(list)
        for reply in replies:
            said[reply.problem_id, reply.sample].append(reply)

        async def work(group: Group) -> tuple[list[Solution], list[JudgeReply]]:
            problem, solutions = group
            record = JudgeRecord(problem, [reply for each in solutions for reply in said[problem.id, each.sample]])
            solver = desk.solver(policy, problem)
            return await asyncio.gather(*(record.confirm(solver, each) for each in solutions)), record.replies

        done = await map_concurrently(work, groups, self.recipe.engine.capacity, f"{title}, corrections")
        return Reviews([solutions for solutions, _ in done], [reply for _, kept in done for reply in kept])
