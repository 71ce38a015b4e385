"""The usual names of columns."""

import re
from functools import lru_cache

CHATS = ("messages", "conversations", "conversation")
# For each field, groups of names from the likeliest down. Names in one group rank alike.
USUAL: dict[str, tuple[tuple[str, ...], ...]] = {
    "id": (("id",), ("uniqueid", "uid", "uuid"), ("problemid", "questionid", "qid", "taskid"), ("idx", "iindex")),
    "question": (
        ("question", "problem"),
        ("questiontext", "problemtext", "problemstatement", "squestion", "questions", "problems"),
        ("prompt", "query", "input", "instruction"),
        CHATS,
    ),
    "answer": (
        ("finalanswer", "finalans", "expectedanswer", "correctanswer", "goldanswer", "gtanswer", "answer"),
        ("gold", "groundtruth", "target", "referenceanswer", "answers", "ans", "lsolutions"),
        ("answerkey", "answerindex", "answeridx", "correctoption"),
    ),
    "solution": (("solution",), ("workedsolution", "referencesolution"), ("rationale", "explanation", "reasoning")),
    "context": (("body", "context", "passage"),),
    "choices": (("options", "choices"),),
    "system": (("system", "systemprompt", "systemmessage"),),
}

# What a row of problems, or of responses to grade, cannot do without.
MAIN = frozenset(name for group in USUAL["question"] for name in group) | {"gold", "response"}
ANSWERS = frozenset(name for group in USUAL["answer"] for name in group)
ALL = MAIN | {name for groups in USUAL.values() for group in groups for name in group}


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """`Final Answer`, `final_answer` and `finalAnswer` are one name."""
    return re.sub(r"[\s_:\ufeff-]", "", name).casefold()


def is_turn(value: object) -> bool:
    """Whether this is a turn of a chat, in OpenAI's form or ShareGPT's."""
    keys = {plain(str(key)) for key in value} if isinstance(value, dict) else set()
    return "role" in keys or {"from", "value"} <= keys
