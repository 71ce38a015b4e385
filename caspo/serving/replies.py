"""An answer in OpenAI's forms, whole and as server-sent events, with our own figures under `caspo`."""

import json
import time
import uuid
from dataclasses import asdict, dataclass, field
from typing import Any

from caspo.inference.answering import Answer
from caspo.serving.admission import Work

ABSTENTION = "I am not sure enough to answer this."
KEEP_ALIVE, DONE = ": searching\n\n", "data: [DONE]\n\n"


def event(data: dict[str, Any]) -> str:
    return f"data: {json.dumps(data)}\n\n"


def _message(answer: Answer) -> dict[str, str | None]:
    if answer.abstained:
        return {"content": ABSTENTION, "refusal": ABSTENTION}
    return {"content": answer.text, "refusal": None}


def _finish_reason(answer: Answer) -> str:
    return "stop" if answer.abstained or answer.status == "finished" else "length"


@dataclass(frozen=True)
class Reply:
    model: str
    work: Work
    id: str = field(default_factory=lambda: f"chatcmpl-{uuid.uuid4().hex}")
    created: int = field(default_factory=lambda: int(time.time()))

    def _envelope(self, kind: str, *choices: dict[str, Any]) -> dict[str, Any]:
        numbered = [{"index": 0, "logprobs": None, **choice} for choice in choices]
        return {"id": self.id, "object": kind, "created": self.created, "model": self.model, "choices": numbered}

    def _usage(self, answer: Answer) -> dict[str, int]:
        prompt, generated = self.work.prompt_tokens, answer.generated_tokens
        return {"prompt_tokens": prompt, "completion_tokens": generated, "total_tokens": prompt + generated}

    def _ours(self, answer: Answer) -> dict[str, Any]:
        """The steps of a withheld solution would give its answer away."""
        return {
            "answer": answer.answer,
            "confidence": answer.confidence,
            "abstained": answer.abstained,
            "steps": [] if answer.abstained else list(map(asdict, answer.steps)),
            "doubted_step": None if answer.abstained else answer.doubted_step,
            "strategy": answer.strategy,
            "paths": answer.paths,
            "max_error": self.work.recipe.search.max_error,
        }

    def whole(self, answer: Answer) -> dict[str, Any]:
        choice = {"message": {"role": "assistant", **_message(answer)}, "finish_reason": _finish_reason(answer)}
        return self._envelope("chat.completion", choice) | {"usage": self._usage(answer), "caspo": self._ours(answer)}

    def chunk(self, delta: dict[str, Any]) -> str:
        return event(self._envelope("chat.completion.chunk", {"delta": delta, "finish_reason": None}))

    def last_chunks(self, answer: Answer, relayed: bool, with_usage: bool) -> str:
        """All that follows the text which has been `relayed` already, if any has."""
        deltas = [_message(answer)] if answer.abstained else [{"content": step.text} for step in answer.steps]
        events = [] if relayed else list(map(self.chunk, deltas))
        ending = self._envelope("chat.completion.chunk", {"delta": {}, "finish_reason": _finish_reason(answer)})
        events.append(event(ending | {"caspo": self._ours(answer)}))
        if with_usage:
            events.append(event(self._envelope("chat.completion.chunk") | {"usage": self._usage(answer)}))
        return "".join([*events, DONE])
