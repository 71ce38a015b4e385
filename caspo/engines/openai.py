"""A judge behind any OpenAI-compatible endpoint."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from caspo.core.errors import CaspoError
from caspo.core.records import Messages
from caspo.engines.endpoint import Endpoint, Refused, key_from
from caspo.engines.protocol import Chat, ChatReply, TokenChoice
from caspo.recipe.critic import JudgeSettings

# Servers agree on no code for this. The wordings are OpenAI's, vLLM's, SGLang's, llama.cpp's and others'.
TOO_LONG = re.compile(
    r"context[ _](length|window|size)|maximum (allowed|model) length|(prompt|input) is too long", re.IGNORECASE
)


@dataclass(frozen=True)
class RemoteChat:
    endpoint: Endpoint
    model: str

    async def reply(self, messages: Messages, max_tokens: int) -> ChatReply | None:
        body = {"model": self.model, "messages": messages, "max_tokens": max_tokens, "temperature": 0}
        try:
            answer = await self.endpoint.call("/chat/completions", body, tokens=max_tokens)
        except Refused as refusal:
            if refusal.status == 413 or (refusal.status in (400, 422) and TOO_LONG.search(refusal.detail)):
                return None
            raise CaspoError(
                f"{refusal} Check critic.judge.model, and critic.judge.url, which usually ends in /v1."
            ) from None
        match answer:
            case {"choices": [{"message": {"content": str() | None as content}} as choice, *_]}:
                # No content is a reply with no verdict in it, such as a refusal.
                return ChatReply(content or "", cut_off=choice.get("finish_reason") == "length")
        raise CaspoError(f"{self.endpoint.url} did not answer with a chat completion. Check critic.judge.url.")

    async def continue_reply(
        self, messages: Messages, begun: str, max_tokens: int, stop: tuple[str, ...]
    ) -> list[TokenChoice]:
        """Chat completions have no common way to continue a reply."""
        return []


@asynccontextmanager
async def connect(settings: JudgeSettings) -> AsyncIterator[Chat]:
    if not settings.url:
        raise CaspoError("The judge has no endpoint. Set critic.judge.url.")
    async with Endpoint(
        settings.url,
        key=key_from(settings.api_key_env),
        key_name=settings.api_key_env,
        concurrency=settings.concurrency,
        retries=settings.retries,
    ) as endpoint:
        yield RemoteChat(endpoint, settings.model)
