"""A greedy solution's text while it is written, from engines that return only whole completions."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from caspo.core.records import Trace
from caspo.engines.protocol import Completion, Engine, Request
from caspo.models.codec import Codec

TOKENS_AT_ONCE = 16


@dataclass(frozen=True)
class RelayingEngine:
    """Asks for a few tokens at a time, each time from the prefix cache. For greedy requests without stop strings."""

    engine: Engine
    codec: Codec
    on_text: Callable[[str], object]

    @property
    def context_length(self) -> int:
        return self.engine.context_length

    def start_afresh(self) -> None:
        self.engine.start_afresh()

    async def generate(self, request: Request) -> Completion:
        trace, limit = Trace(), min(request.max_tokens, self.context_length - len(request.prompt_ids))
        while len(trace) < limit:
            before = len(trace)
            budget = min(TOKENS_AT_ONCE, limit - before)
            more = await self.engine.generate(
                replace(request, prompt_ids=request.prompt_ids + trace.token_ids, max_tokens=budget)
            )
            trace += more.trace
            self.on_text("".join(self.codec.pieces(trace.token_ids)[before:]))
            if more.finish != "length":
                return Completion(trace, more.finish)
        return Completion(trace, "length")
