"""LaTeX that lost a backslash. In JSON, "\\frac" with one is valid, and means a form feed and `rac`."""

import json
import re

# Control characters that can only have been the start of a command.
_LOST = re.compile(
    r"\x08(?=[a-z])"
    r"|\x0c(?=rac|orall|box|lat\b|rown)"
    r"|\r(?=ight|angle|floor|ceil|vert|(?:ho|m)(?![a-z]))"
    r"|\t(?=imes|heta|riangle|frac|binom|ilde|herefore|ext\w{0,2}\{)"
    r"|\t(?<![\n\t]\t)(?=(?:au|anh?)(?![a-z]| [a-z]{2})|o(?: ?[\d\\]| [a-zA-Z]\b))"  # not where it indents
    r"|\n(?=abla|otin(?![a-z])|ot\\|eq(?![a-z_]| ?=)|u(?:[}$]|\Z))"
    r"|\n(?<=[a-zA-Z})] \n)(?=e [\d\\])"
)
# These may also be real tabs or line breaks, which a question can hold but a final answer hardly does.
_DOUBTFUL = re.compile(r"[\x0c\r][a-z]|\t(?:an|op?|ext|iny|t)(?![a-z])|\n(?:e|eg|eq|i|mid|ot|u|leq|geq)(?![a-z]| ?=)")
_BARE = re.compile(r"(?<![\\a-zA-Z])(?:[dt]?frac|rac|t?ext|b?oxed|b?egin|b?inom)\{")


def with_backslashes(text: str) -> str:
    return _LOST.sub(lambda control: json.dumps(control[0]).strip('"'), text)


def starts_a_command(text: str, at: int) -> bool:
    """Whether the white space at this index is, or may be, what is left of a backslash and a letter."""
    return bool(_LOST.match(text, at) or _DOUBTFUL.match(text, at))


def lacks_a_backslash(answer: str) -> bool:
    """Whether a final answer is still damaged once `with_backslashes` has mended it."""
    return bool(_DOUBTFUL.search(answer) or _BARE.search(answer))
