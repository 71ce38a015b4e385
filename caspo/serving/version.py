"""One version of the served model, with its engine on a thread of its own, so that the server's loop stays free."""

import asyncio
import threading
import time
from collections.abc import Callable
from dataclasses import replace

from caspo.engines.protocol import Request
from caspo.inference.abstaining import require_bound
from caspo.inference.answering import Answer, OpenModel, answer
from caspo.inference.policy import Policy
from caspo.models.codec import Codec
from caspo.recipe.schema import Recipe
from caspo.serving.admission import Work, admit
from caspo.serving.chat import ChatRequest
from caspo.serving.relay import RelayingEngine
from caspo.serving.settings import ServerSettings


async def _generate_a_step(policy: Policy) -> None:
    policy.steps((await policy.engine.generate(Request(policy.codec.encode("1")[:1], max_tokens=2))).trace)


class Version:
    def __init__(self, name: str, recipe: Recipe, server: ServerSettings) -> None:
        """Raises unless the model generates, and can keep the recipe's bound with the server's strategy."""
        self.name, self.loaded_at, self._server = name, int(time.time()), server
        self._model = OpenModel(recipe)
        try:
            require_bound(self._model.policy, server.strategy)
            self.try_engine()
            # Encoding changes a tokenizer's state, so requests are checked with a second one, and one at a time.
            self._checking = replace(self._model.policy, codec=Codec(self._model.policy.codec.folder))
            self._checking_lock = threading.Lock()
        except BaseException:
            self.close()
            raise

    @property
    def recipe(self) -> Recipe:
        return self._model.recipe

    def close(self) -> None:
        self._model.close()

    def try_engine(self) -> None:
        self._model.call(_generate_a_step, [])

    async def admit(self, request: ChatRequest) -> Work:
        def check() -> Work:
            with self._checking_lock:
                return admit(request, self._checking, self._server)

        return await asyncio.to_thread(check)

    async def answer(self, work: Work, on_text: Callable[[str], None] | None = None) -> Answer:
        """`on_text` gets the solution as it is written, where nothing can later replace or withhold it."""
        policy, loop = replace(self._model.policy, recipe=work.recipe), asyncio.get_running_loop()
        if on_text and work.strategy == "greedy" and not work.recipe.search.max_error:
            relaying = RelayingEngine(
                policy.engine, policy.codec, lambda text: loop.call_soon_threadsafe(on_text, text)
            )
            policy = replace(policy, engine=relaying)
        return await self._model.submit(answer(policy, work.problem, work.strategy))
