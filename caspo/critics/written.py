"""Turns a correction's text into tokens that fit where the wrong step was, inside the thinking or after it."""

from dataclasses import dataclass

from caspo.core.records import Solution, Span, text_of
from caspo.core.thinking import TAG, closed, is_thinking, leading_tags, thinking_and_reply, untagged
from caspo.models.codec import Codec
from caspo.recipe.schema import StepSettings


@dataclass(frozen=True)
class Slot:
    """Where a written step goes."""

    earlier: str = ""
    replaced: str = ""
    opened: str = ""  # the start of the replaced step's text that is the prompt's, and has no tokens in the step

    @staticmethod
    def of(solution: Solution, index: int, codec: Codec) -> "Slot":
        opened = "" if index else codec.opened_by(solution.prompt_ids)
        return Slot(text_of(solution.steps[:index]), solution.steps[index].text, opened)

    def after(self, step: Span) -> "Slot":
        return Slot(self.earlier + step.text)

    def tagged(self, text: str, last: bool) -> str:
        """With the tags that lead into the replaced step. A step that ends the solution first ends the thinking."""
        so_far = self.earlier + self.replaced
        if thinking_and_reply(so_far)[1] == so_far:  # the solution has no thinking
            return text
        has_the_same_tags = _tags(text) == _tags(self.replaced) and text.startswith(self.opened)
        if has_the_same_tags and not (last and is_thinking(self.earlier + text)):
            return text
        before = self.earlier + leading_tags(self.replaced)
        closing = closed(before).removeprefix(before) if last else ""
        if before.endswith("\n"):
            closing = closing.lstrip("\n")
        return leading_tags(self.replaced) + closing + untagged(text).rstrip()


def _tags(text: str) -> list[str]:
    return [tag[0] for tag in TAG.finditer(text)]


def written_step(text: str, last: bool, codec: Codec, settings: StepSettings, slot: Slot | None = None) -> Span:
    """A correction that the policy did not sample. Only one that ends the solution ends in the end token."""
    slot = slot or Slot()
    text = slot.tagged(text, last) + ("" if last else settings.separator)
    own = text.removeprefix(slot.opened)
    if last:
        return Span(text, codec.encode_turn(own) + codec.ending)
    # Followed by a word, the separator is tokenized as it is inside a solution.
    inside, alone = codec.encode_turn(own + "So"), codec.encode_turn(own)
    return Span(text, inside[:-1] if codec.decode(inside[:-1]) == own else alone)
