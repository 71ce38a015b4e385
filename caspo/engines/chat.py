"""A chat model on top of any engine."""

from dataclasses import dataclass

from caspo.codec import Codec
from caspo.engines.protocol import Engine, Messages, Request


@dataclass(frozen=True)
class EngineChat:
    engine: Engine
    codec: Codec

    async def reply(self, messages: Messages, max_tokens: int) -> str | None:
        prompt_ids = self.codec.chat_ids(messages)
        if len(prompt_ids) + max_tokens > self.engine.context_length:
            return None
        return self.codec.decode((await self.engine.generate(Request(prompt_ids, max_tokens))).trace.token_ids)
