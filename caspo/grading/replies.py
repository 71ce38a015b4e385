"""The part of a response that is the model's reply to the question."""

import re

from caspo.core.thinking import after_thinking

_FENCED = re.compile(r"(?s)```([^\n`]*)\n(.*?)(?:```|\Z)")
_TEXT_FENCES = {"", "output", "text", "txt", "plaintext", "latex", "tex", "math", "markdown", "md", "json", "xml"}
_CODE_LINE = re.compile(r"(?m)^[ \t]*(?:print\(|console\.log\(|import \w|def \w+\(|return\b).*")
_ANSWERED = re.compile(r"\\boxed\{[^}]|[Aa]nswer is|Final Answer|#### -?\d|答案[是为：]|答：")
_NEXT_PROBLEM = re.compile(r"\n[#* ]*(?:Problem|Question|Q|Human|User|问题|题目)(?: ?\d+)?\** ?[:：]")


def without_programs(text: str) -> str:
    """A program's variables and format strings are no answers. Its output may be one."""

    def unless_program(block: re.Match[str]) -> str:
        language = block[1].strip().lower()
        is_program = language not in _TEXT_FENCES if language else _CODE_LINE.search(block[2])
        return "" if is_program else block[0]

    if "```" in text:
        text = _FENCED.sub(unless_program, text)
    return _CODE_LINE.sub("", text) if "print(" in text else text


def reply_of(response: str) -> str:
    """Leave out thinking, programs, and the further problems that a base model invents once it has answered."""
    reply = without_programs(after_thinking(response))
    answered = _NEXT_PROBLEM.search(reply) and _ANSWERED.search(reply)  # the first search is much the quicker
    following = answered and _NEXT_PROBLEM.search(reply, answered.end())
    return reply[: following.start()] if following else reply
