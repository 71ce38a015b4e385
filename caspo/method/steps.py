"""Cuts a solution into steps on token boundaries. Collection, annotation and search all use this."""

import re
from collections.abc import Iterator
from itertools import pairwise

from caspo.recipe.schema import StepSettings

_DELIMITER = {"blank-line": re.compile(r"\n[^\S\n]*\n\s*\Z"), "line": re.compile(r"\n\s*\Z")}
# An escaped backslash or dollar comes first, so that `\\[2pt]` and `\$$` open nothing.
_MARKER = re.compile(r"\\[\\$]|```|\$\$|\\[\[\]]|\\(?:begin|end)\{[^}\n]*\}")
_CLOSER = {"```": "```", "$$": "$$", "\\[": "\\]"}
_HEADING = re.compile(r"#{1,6}\s.*|(\d+\.\s*)?\*\*[^*=]+\*\*:?|step\s*\d+[:.]?|[-*_=]{3,}|", re.IGNORECASE)


def _awaited_closer(text: str, closer: str | None) -> str | None:
    """What must still come to close a maths or code block, given what had to before `text`."""
    for marker in _MARKER.findall(text):
        if closer:
            closer = None if marker == closer else closer
        else:
            closer = marker.replace("begin", "end", 1) if marker.startswith("\\begin") else _CLOSER.get(marker)
    return closer


def _says_something(text: str) -> bool:
    return not all(_HEADING.fullmatch(line.strip()) for line in text.splitlines())


def step_ends(pieces: list[str], settings: StepSettings) -> Iterator[int]:
    """The number of tokens at the end of each closed step. Later tokens never move an earlier end."""
    start, text, unscanned, closer = 0, "", "", None
    for count, piece in enumerate(pieces, 1):
        text += piece
        unscanned += piece
        closed = False
        if "\n" in piece:
            closer, unscanned = _awaited_closer(unscanned, closer), ""
            closed = not closer and bool(_DELIMITER[settings.delimiter].search(text)) and _says_something(text)
        if closed or count - start == settings.max_tokens:
            yield count
            start, text = count, ""


def split(pieces: list[str], settings: StepSettings) -> list[slice]:
    """Slices that add up to the whole. A blank tail, such as the end token, joins the last step if it fits."""
    cuts = [0, *step_ends(pieces, settings)]
    if cuts[-1] < len(pieces):
        blank = not "".join(pieces[cuts[-1] :]).strip()
        if blank and len(cuts) > 1 and len(pieces) - cuts[-2] <= settings.max_tokens:
            cuts.pop()
        cuts.append(len(pieces))
    return [slice(start, end) for start, end in pairwise(cuts)]
