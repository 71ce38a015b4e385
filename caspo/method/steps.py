"""Cuts a solution into steps on token boundaries. Collection, annotation and search all use this."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from caspo.core.thinking import TAG, untagged
from caspo.method.path import Steps, Taken
from caspo.recipe.schema import StepSettings

_DELIMITER = {"blank-line": re.compile(r"\n[^\S\n]*\n\s*\Z"), "line": re.compile(r"\n\s*\Z")}
# An escaped backslash or dollar comes first, so that `\\[2pt]` and `\$$` open nothing.
_MARKER = re.compile(r"\\[\\$]|```|\$\$|\\[\[\]]|\\(?:begin|end)\{[^}\n]*\}")
_CLOSER = {"```": "```", "$$": "$$", "\\[": "\\]"}
_HEADING = re.compile(r"#{1,6}\s.*|(\d+\.\s*)?\*\*[^*=]+\*\*:?|step\s*\d+[:.]?|[-*_=]{3,}|", re.IGNORECASE)


class _Reading(NamedTuple):
    """Where the text so far leaves off."""

    closer: str | None = None  # what must still come to close a maths or code block, as of the last whole line
    line: str = ""  # what has come since that line

    def after(self, text: str) -> "_Reading":
        if "\n" not in text:
            return _Reading(self.closer, self.line + text)
        *lines, unfinished = (self.line + text).split("\n")
        closer = self.closer
        for line in lines:
            closer = _awaited_closer(line, closer)
        return _Reading(closer, unfinished)


def _awaited_closer(line: str, closer: str | None) -> str | None:
    if tags := list(TAG.finditer(line)):  # a block that the thinking left open ends with it
        line, closer = line[tags[-1].end() :], None
    for marker in _MARKER.findall(line):
        if closer:
            closer = None if marker == closer else closer
        else:
            closer = marker.replace("begin", "end", 1) if marker.startswith("\\begin") else _CLOSER.get(marker)
    return closer


def _says_something(text: str) -> bool:
    return not all(_HEADING.fullmatch(line.strip()) for line in untagged(text).splitlines())


def _read_step(reading: _Reading, taken: Taken) -> _Reading:
    return reading.after(taken.step.text)


def step_ends(pieces: list[str], settings: StepSettings, before: Steps | None = None) -> Iterator[int]:
    """The number of tokens at the end of each closed step. Later tokens never move an earlier end.

    The pieces follow the closed steps `before`, if there are any.
    """
    reading = before.total(_read_step, _Reading()) if before else _Reading()
    start, text, unread = 0, "", ""
    for count, piece in enumerate(pieces, 1):
        text += piece
        unread += piece
        closed = False
        if "\n" in piece:
            reading, unread = reading.after(unread), ""
            closed = not reading.closer and bool(_DELIMITER[settings.delimiter].search(text)) and _says_something(text)
        if closed or count - start == settings.max_tokens:
            yield count
            start, text = count, ""


def split(pieces: list[str], settings: StepSettings, before: Steps | None = None) -> list[slice]:
    """Slices that add up to the whole. A blank tail, such as the end token, joins the last step if it fits."""
    cuts = [0, *step_ends(pieces, settings, before)]
    if cuts[-1] < len(pieces):
        blank = not "".join(pieces[cuts[-1] :]).strip()
        if blank and len(cuts) > 1 and len(pieces) - cuts[-2] <= settings.max_tokens:
            cuts.pop()
        cuts.append(len(pieces))
    return [slice(start, end) for start, end in pairwise(cuts)]
