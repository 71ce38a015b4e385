"""Writes a turn for a model that may think, so that its tags fit those of the prompt that it follows."""

from collections.abc import Mapping
from typing import Any

from caspo.core.records import Problem
from caspo.core.thinking import THINK, style_opened_by
from caspo.grading.worked_solutions import own_thinking_and_reply, work_and_conclusion
from caspo.models.codec import Codec
from caspo.recipe.schema import Recipe


def will_think(codec: Codec, prompt_ids: list[int], options: Mapping[str, Any]) -> bool:
    if tag := codec.final_tag(prompt_ids):
        return bool(tag["opens"])
    return codec.opens_its_own_thinking(options)


def turn_ids(codec: Codec, prompt_ids: list[int], options: Mapping[str, Any], thinking: str, reply: str) -> list[int]:
    """With no end token. A prompt that has closed the thinking leaves no place for any."""
    style = codec.style or THINK
    if opened := codec.opened_by(prompt_ids):
        style = style_opened_by(opened)
        rest_of_opening = style.opening.removeprefix(opened) if style.opening.startswith(opened) else ""
        return codec.encode_turn(rest_of_opening + thinking + style.closing + reply)
    if codec.final_tag(prompt_ids):
        return codec.encode(reply)
    if thinking or (codec.opens_its_own_thinking(options) and not style.reply_opening):
        return codec.encode_turn(style.opening + thinking + style.closing + reply)
    return codec.encode_turn(style.reply_opening) + codec.encode(reply)


def worked_solution_ids(problem: Problem, prompt_ids: list[int], codec: Codec, recipe: Recipe) -> list[int]:
    """Up to its end token. A model that thinks does the work in its thinking, unless the solution has its own."""
    options, separator = recipe.chat_template_kwargs, recipe.steps.separator
    thinking, reply = own_thinking_and_reply(problem, separator)
    if not thinking and will_think(codec, prompt_ids, options):
        thinking, reply = work_and_conclusion(problem, separator)
    return turn_ids(codec, prompt_ids, options, thinking, reply) + codec.ending
