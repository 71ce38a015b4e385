"""A chat in a cell, in OpenAI's form (`role`, `content`) or ShareGPT's (`from`, `value`)."""

from dataclasses import dataclass
from typing import Any

from caspo.core.records import Turn
from caspo.data.fields import MISSING, Broken, lookup, structured
from caspo.data.names import is_turn
from caspo.data.row import as_text

_SPEAKERS = {
    "system": ("system", "developer"),
    "user": ("user", "human"),
    "assistant": ("assistant", "gpt", "chatgpt", "model", "bot"),
}
_ROLES = {speaker: role for role, speakers in _SPEAKERS.items() for speaker in speakers}


@dataclass(frozen=True)
class Chat:
    earlier: list[Turn]
    question: str  # the last user turn
    reply: str  # the assistant's turn after it, if there is one


def _either(turn: dict[str, Any], first: str, second: str) -> Any:
    return next((value for name in (first, second) if (value := lookup(turn, name)) not in (MISSING, None)), None)


def _content(value: Any, where: str) -> str:
    if not isinstance(value, list | dict):
        return as_text(value) or ""
    parts = value if isinstance(value, list) else [value]
    texts = [part.get("text") if isinstance(part, dict) else part for part in parts]
    if not all(isinstance(text, str) for text in texts):
        raise Broken(f"{where} has a part that is not text, such as an image. Remove it or the row")
    return "\n".join(map(str, texts))


def _turn(value: Any, where: str) -> Turn:
    speaker = _either(value, "role", "from") if is_turn(value) else None
    if not (role := _ROLES.get(str(speaker).strip().lower())):
        raise Broken(f"{where} is from {speaker!r:.40}. Give each turn one of the roles {', '.join(_SPEAKERS)}")
    if _either(value, "tool_calls", "function_call"):
        raise Broken(f"{where} calls a tool. Write the call as text in its content, or remove the row")
    return Turn(role, _content(_either(value, "content", "value"), where))


def chat_in(cell: Any, column: str) -> Chat | None:
    """None if the cell holds something else."""
    cell = structured(cell)
    if not isinstance(cell, list) or not any(map(is_turn, cell)):
        return None
    turns = [_turn(value, f"turn {number} of {column!r}") for number, value in enumerate(cell, 1)]
    turns = [turn for turn in turns if turn.role != "system" or turn.content.strip()]
    reply = turns.pop().content if turns and turns[-1].role == "assistant" else ""
    if not turns or turns[-1].role != "user":
        raise Broken(f"{column!r} does not end with the user's question, or with one reply to it. Mend the row")
    return Chat(turns[:-1], turns[-1].content, reply.strip())
