"""A chat model on top of any engine."""

import math
from dataclasses import dataclass

from caspo.core.records import Messages
from caspo.engines.protocol import ChatReply, Engine, Request, TokenChoice
from caspo.models.codec import Codec


@dataclass(frozen=True)
class EngineChat:
    engine: Engine
    codec: Codec

    async def reply(self, messages: Messages, max_tokens: int) -> ChatReply | None:
        prompt_ids = self.codec.chat_ids(messages)
        if len(prompt_ids) + max_tokens > self.engine.context_length:
            return None
        completion = await self.engine.generate(Request(prompt_ids, max_tokens))
        return ChatReply(self.codec.decode(completion.trace.token_ids), cut_off=completion.finish == "length")

    async def continue_reply(
        self, messages: Messages, begun: str, max_tokens: int, stop: tuple[str, ...]
    ) -> list[TokenChoice]:
        prompt_ids = self.codec.chat_ids(messages) + self.codec.encode(begun)
        trace = (await self.engine.generate(Request(prompt_ids, max_tokens, stop=stop))).trace
        return [
            TokenChoice(
                text,
                math.exp(trace.logprobs[position]),
                self.codec.decode([trace.runner_ups[position]]),
                math.exp(trace.runner_up_logprobs[position]),
            )
            for position, text in enumerate(self.codec.pieces(trace.token_ids))
        ]
