"""The body of a chat completion request. What it asks for is done or refused by name, unless it changes nothing."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError, field_validator, model_validator

from caspo.core.records import Problem, Turn
from caspo.serving.errors import ApiError

# These have no bearing on the reply. The last two matter only beside tools and to a provider's own streams.
_HARMLESS = {
    *("user", "metadata", "safety_identifier", "service_tier", "prediction"),
    *("prompt_cache_key", "prompt_cache_options", "prompt_cache_retention"),
    *("name", "refusal", "annotations"),  # of a message, such as a reply that is sent back as an earlier turn
    *("parallel_tool_calls", "include_obfuscation"),
}
# Features that the server lacks, with the values that leave each one off.
_OFF: dict[str, tuple[Any, ...]] = {
    **dict.fromkeys(("frequency_penalty", "presence_penalty", "top_logprobs"), (0,)),
    **dict.fromkeys(("logprobs", "store"), (False,)),
    **dict.fromkeys(("stop", "tools", "functions", "tool_calls"), ([],)),
    **dict.fromkeys(("tool_choice", "function_call"), ("none", "auto")),
    "n": (1,),
    "logit_bias": ({},),
    "modalities": (["text"],),
    "response_format": ({"type": "text"},),
}


def _asks_for_nothing(name: str, value: Any) -> bool:
    return value is None or name in _HARMLESS or value in _OFF.get(name, ())


class _Object(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _without_idle_fields(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {name: value for name, value in given.items() if not _asks_for_nothing(name, value)}


class Part(_Object):
    type: Literal["text"]
    text: str


class Message(_Object):
    role: Literal["system", "developer", "user", "assistant"]
    content: Annotated[list[Part], Field(fail_fast=True)]

    @field_validator("content", mode="before")
    @classmethod
    def _as_parts(cls, content: Any) -> Any:
        return [{"type": "text", "text": content}] if isinstance(content, str) else content

    @property
    def turn(self) -> Turn:
        return Turn("system" if self.role == "developer" else self.role, "\n".join(part.text for part in self.content))


class StreamOptions(_Object):
    include_usage: bool = False


class ChatRequest(_Object):
    messages: Annotated[list[Message], Field(min_length=1, fail_fast=True)]
    model: str = ""  # any name will do, as there is one model
    stream: bool = False
    stream_options: StreamOptions = StreamOptions()
    max_tokens: PositiveInt | None = None
    max_completion_tokens: PositiveInt | None = None
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    top_p: Annotated[float, Field(ge=0, le=1)] | None = None
    seed: int | None = None
    # Ours, which OpenAI's client sends as `extra_body`.
    strategy: str | None = None
    paths: PositiveInt | None = None
    samples: PositiveInt | None = None

    def problem(self) -> Problem:
        *earlier, last = (message.turn for message in self.messages)
        if last.role != "user" or not last.content.strip():
            raise ApiError("the last one must be the user's question, and not empty.", "messages")
        turns = [turn for turn in earlier if turn.role != "system" or turn.content.strip()]
        return Problem("this request", last.content, "", earlier_turns=turns)


def parse_request(body: bytes) -> ChatRequest:
    try:
        return ChatRequest.model_validate_json(body)
    except ValidationError as error:
        faults = error.errors(include_url=False)
        # A tool's turn, or an image, has unknown fields as well, but its role or its type says more.
        fault = next((each for each in faults if each["type"] == "literal_error"), faults[0])
        param = ".".join(map(str, fault["loc"]))[:100]
        if fault["type"] == "extra_forbidden":
            raise ApiError("this server does not support it. Leave it out.", param, "unsupported_parameter") from None
        if not param:
            raise ApiError(f"The body must be a JSON object. {fault['msg']}.", code="invalid_json") from None
        given = f", not {fault['input']!r:.40}" if fault["type"] == "literal_error" else ""
        raise ApiError(f"{fault['msg']}{given}.", param) from None
