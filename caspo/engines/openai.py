"""A judge behind any OpenAI-compatible endpoint."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from caspo.core.errors import CaspoError
from caspo.core.records import Messages
from caspo.core.thinking import THINK
from caspo.engines.endpoint import Endpoint, Refused, key_from
from caspo.engines.protocol import Chat, ChatReply, TokenChoice
from caspo.recipe.critic import JudgeSettings

# Servers agree on no code for this. The wordings are OpenAI's, vLLM's, SGLang's, llama.cpp's and others'.
TOO_LONG = re.compile(
    r"context[ _](length|window|size)|maximum (allowed|model) length|(prompt|input) is too long", re.IGNORECASE
)

# What is left of gpt-oss's and Gemma's tags where a server drops control tokens and has no parser for thinking.
_BARE_THINKING = re.compile(r"(?:analysis(?=[^\sa-z:])|thought\n)(.*?)(?:assistantfinal(.*))?", re.DOTALL)


def _turn(message: dict[str, Any]) -> str:
    """The whole turn, with tags around its thinking, wherever the server has put that."""
    thinking, content = message.get("reasoning_content") or message.get("reasoning") or "", message.get("content") or ""
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if isinstance(part, dict) and part.get("type") == "text")
    if not thinking and (bare := _BARE_THINKING.fullmatch(content)):
        thinking, content = bare[1], bare[2] or ""
    if not thinking:
        return content
    return f"{THINK.opening}{thinking}{THINK.closing}{'' if content == thinking else content}"


@dataclass(frozen=True)
class RemoteChat:
    endpoint: Endpoint
    model: str
    options: dict[str, Any] = field(default_factory=dict)  # for the chat template

    async def reply(self, messages: Messages, max_tokens: int) -> ChatReply | None:
        body = {"model": self.model, "messages": messages, "max_tokens": max_tokens, "temperature": 0}
        if self.options:
            body["chat_template_kwargs"] = self.options
        try:
            answer = await self.endpoint.call("/chat/completions", body, tokens=max_tokens)
        except Refused as refusal:
            if refusal.status == 413 or (refusal.status in (400, 422) and TOO_LONG.search(refusal.detail)):
                return None
            raise CaspoError(
                f"{refusal} Check critic.judge.model, and critic.judge.url, which usually ends in /v1."
            ) from None
        match answer:
            case {"choices": [{"message": {"content": str() | list() | None} as message} as choice, *_]}:
                # No content is a reply with no verdict in it, such as a refusal.
                return ChatReply(_turn(message), cut_off=choice.get("finish_reason") == "length")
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
        yield RemoteChat(endpoint, settings.model, settings.chat_template_kwargs)
