"""What every engine offers."""

from dataclasses import dataclass
from typing import Protocol

from caspo.core.records import Finish, Messages, Trace


@dataclass(frozen=True)
class Request:
    prompt_ids: list[int]
    max_tokens: int
    temperature: float = 0.0  # 0 is greedy
    top_p: float = 1.0
    seed: int = 0
    # Generation ends with the token that completes one of these in the generated text. That token is kept whole.
    stop: tuple[str, ...] = ()


@dataclass(frozen=True)
class Completion:
    trace: Trace
    finish: Finish
    cached_tokens: int = 0  # prompt tokens that the prefix cache supplied


class Engine(Protocol):
    """Callers start many requests at once; the engine batches them and caps how many are in flight.

    A request that would run past the context is shortened to fit and finishes with "length".
    """

    @property
    def context_length(self) -> int: ...

    async def generate(self, request: Request) -> Completion: ...

    def start_afresh(self) -> None:
        """Called between shards. An engine that repeats exactly drops whatever would change its rounding."""
        ...


@dataclass
class CountingEngine:
    engine: Engine
    generated_tokens: int = 0

    @property
    def context_length(self) -> int:
        return self.engine.context_length

    async def generate(self, request: Request) -> Completion:
        completion = await self.engine.generate(request)
        self.generated_tokens += len(completion.trace)
        return completion

    def start_afresh(self) -> None:
        self.engine.start_afresh()


@dataclass(frozen=True)
class ChatReply:
    text: str
    cut_off: bool = False  # it ran out of tokens


@dataclass(frozen=True)
class TokenChoice:
    """The two likeliest tokens at one position of a reply, as text."""

    text: str
    probability: float
    runner_up: str
    runner_up_probability: float


class Chat(Protocol):
    """What a judge needs of its model."""

    async def reply(self, messages: Messages, max_tokens: int) -> ChatReply | None:
        """The greedy reply, or None if the messages do not fit in the model's context."""
        ...

    async def continue_reply(
        self, messages: Messages, begun: str, max_tokens: int, stop: tuple[str, ...]
    ) -> list[TokenChoice]:
        """The greedy tokens of a reply after its opening `begun`. Empty if there is no room, or no way to see them."""
        ...
