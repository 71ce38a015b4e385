"""The tags that set a model's thinking apart from its reply, as each family of models spells them."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Style:
    """A turn is `opening`, the thinking, `closing`, the reply and `reply_closing`."""

    sign: str  # a chat template or a vocabulary that has this uses the style
    opening: str
    closing: str
    reply_opening: str = ""  # of a turn that has no thinking
    reply_closing: str = ""


THINK = Style("</think>", "<think>\n", "\n</think>\n\n")
HARMONY = Style(  # gpt-oss
    "<|channel|>",
    "<|channel|>analysis<|message|>",
    "<|end|><|start|>assistant<|channel|>final<|message|>",
    "<|channel|>final<|message|>",
)
GEMMA = Style("<channel|>", "<|channel>thought\n", "\n<channel|>")
STYLES = (
    HARMONY,
    GEMMA,
    Style("[/THINK]", "[THINK]", "[/THINK]"),  # Ministral and Magistral
    Style("to=self", " to=self<|message|>", "<|eom|><|start|>assistant to=user<|message|>", " to=user<|message|>"),
    Style(
        "<|content_thinking|>",
        "<|content_thinking|>",
        "<|end_message|><|message_model|><|content_text|>",
        "<|content_text|>",
        "<|end_message|>",
    ),
    Style("<|END_THINKING|>", "<|START_THINKING|>", "<|END_THINKING|>"),
    Style("</seed:think>", "<seed:think>", "</seed:think>"),
    Style("◁/think▷", "◁think▷", "◁/think▷"),
    THINK,
    Style("</thinking>", "<thinking>\n", "\n</thinking>\n\n"),
    Style("</thought>", "<thought>\n", "\n</thought>\n\n"),
    Style("<|end_of_thought|>", "<|begin_of_thought|>\n\n", "\n\n<|end_of_thought|>\n\n"),
)


def _any_of(*tags: str) -> str:
    return "|".join(re.escape(tag.strip()) for tag in tags if tag)


_CHANNEL = r"(?:<\|end\|><\|start\|>assistant)?<\|channel\|>(?:%s)[^\n]{0,60}?<\|message\|>"
_OPENING = "|".join([_any_of(*(style.opening for style in STYLES)), _CHANNEL % "analysis|commentary"])
_CLOSING = "|".join(
    [_any_of(*(tag for style in STYLES for tag in (style.closing, style.reply_opening))), _CHANNEL % "final"]
)
TAG = re.compile(rf"(?P<opens>{_OPENING})|{_CLOSING}")
_IMITATED = r"(?i:(?:seed:)?(?:think|thinking|thought))[>\]▷]"  # as a model with no such tokens may write them
_LOOSE_TAG = re.compile(rf"(?P<opens>{_OPENING}|[<\[◁]{_IMITATED})|{_CLOSING}|[<\[◁]/{_IMITATED}")
_LEADING_TAGS = re.compile(rf"(?:\s*(?:{TAG.pattern}))+(?:\s*\n)?")
_OPENS_A_TURN = re.compile(rf"\s*(?:{_OPENING})")
_CLOSES = re.compile(rf"(?<![\"'`])(?:{_CLOSING})|(?:{_CLOSING})(?![\"'`])")  # in quotation marks it is only named


def style_opened_by(tag: str) -> Style:
    return next((style for style in STYLES if style.opening.strip() == tag.strip()), THINK)


def last_tag(text: str, kind: re.Pattern[str] = TAG) -> re.Match[str] | None:
    tags = list(kind.finditer(text))
    return tags[-1] if tags else None


def is_thinking(text: str) -> bool:
    """Whether the text ends inside its thinking."""
    return bool((tag := last_tag(text)) and tag["opens"])


def closed(text: str) -> str:
    """With any thinking that it leaves open brought to an end."""
    tag = last_tag(text)
    return text + style_opened_by(tag[0]).closing if tag and tag["opens"] else text


def leading_tags(text: str) -> str:
    return found[0] if (found := _LEADING_TAGS.match(text)) else ""


def untagged(text: str) -> str:
    """The words of both the thinking and the reply."""
    return TAG.sub("\n", text.removeprefix(leading_tags(text)))


def _without_reply_closing(reply: str) -> str:
    for style in STYLES:
        reply = reply.removesuffix(style.reply_closing)
    return reply


def after_thinking(response: str) -> str:
    """What a model thinks is a draft, so thinking that never closes leaves no reply."""
    if not (tag := last_tag(response, _LOOSE_TAG)):
        return response
    return "" if tag["opens"] else _without_reply_closing(response[tag.end() :])


def thinking_and_reply(turn: str) -> tuple[str, str]:
    """For a reply that may be code, in which a tag is text: only thinking at the start of the turn counts."""
    thoughts: list[str] = []
    while True:
        opening, closing = _OPENS_A_TURN.match(turn), _CLOSES.search(turn)
        if opening and not closing:
            return "\n\n".join([*thoughts, turn[opening.end() :]]).strip(), ""
        opened_by_the_prompt = closing and not thoughts and not TAG.search(turn, 0, closing.start())
        if not closing or not (opening or opened_by_the_prompt):
            return "\n\n".join(thoughts).strip(), _without_reply_closing(turn) if thoughts else turn
        thoughts.append(turn[opening.end() if opening else 0 : closing.start()])
        turn = turn[closing.end() :].lstrip("\r\n")
