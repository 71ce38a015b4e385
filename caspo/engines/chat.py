"""A chat model on top of any engine."""

import math
from dataclasses import dataclass, field
from typing import Any

from caspo.core.records import Messages
from caspo.core.thinking import thinking_and_reply
from caspo.engines.protocol import ChatReply, Engine, Request, TokenChoice
from caspo.models.codec import Codec
from caspo.models.thinking import turn_ids


@dataclass(frozen=True)
class EngineChat:
    engine: Engine
    codec: Codec
    options: dict[str, Any] = field(default_factory=dict)  # for the chat template

    async def reply(self, messages: Messages, max_tokens: int) -> ChatReply | None:
        prompt_ids = self.codec.chat_ids(messages, self.options)
        if len(prompt_ids) + max_tokens > self.engine.context_length:
            return None
        completion = await self.engine.generate(Request(prompt_ids, max_tokens))
        pieces = self.codec.pieces(completion.trace.token_ids, opened=self.codec.opened_by(prompt_ids))
        return ChatReply("".join(pieces), cut_off=completion.finish == "length")

    async def continue_reply(
        self, messages: Messages, begun: str, max_tokens: int, stop: tuple[str, ...]
    ) -> list[TokenChoice]:
        prompt_ids = self.codec.chat_ids(messages, self.options)
        prompt_ids += turn_ids(self.codec, prompt_ids, self.options, *thinking_and_reply(begun))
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
