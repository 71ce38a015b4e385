"""TableBench's rule: exact match of comma-separated parts, with numbers rounded to the gold's decimals."""

import re
from fractions import Fraction

from caspo.grading.extraction import stated_answer
from caspo.grading.notation import UPRIGHT, join_thousands, normalise
from caspo.grading.replies import reply_of

MAX_LENGTH = 2000
_NUMBER = re.compile(r"([-+]?\d*\.?\d+) *(%?) *([a-z][a-z ]*)?")
# "5 years" is 5, but "5 million", "5 or more" and "5 may" are not.
_NOT_A_UNIT = re.compile(
    r" |^(?:hundred|thousand|[mb]illion|trillion|[kmb]$|may$|march|april|june|july|august|\w+(?:uary|ember|tober))"
)


def extract_cell(response: str) -> str | None:
    def in_prose(text: str, is_announced: bool) -> str | None:
        if lines := re.findall(r"Final Answer\**:\**[ \t]*(\S.*)", reply_of(response)):
            return lines[-1].strip()  # the whole line, since a name may hold a full stop
        return text if is_announced or (text and len(text.split()) <= 6) else None

    return stated_answer(response, in_prose)


def _parts(text: str) -> list[str]:
    text = re.sub(r"\\([&#_])", r"\1", normalise(text).replace(UPRIGHT, "").lower())
    return [part.strip(" *\"'") for part in re.split(r"[,;] *(?:and )?| and ", join_thousands(text))]


def _words(text: str) -> list[str]:
    words = re.findall(r"(?:^-)?\d+(?:\.\d+)?|[^\W\d]+|[<>]", text.replace("'", ""))
    return [word for word in words if word not in ("a", "an", "the")] or words or [text]


def _same_part(gold: str, answer: str) -> bool:
    expected, given = _NUMBER.fullmatch(gold), _NUMBER.fullmatch(answer)
    if not expected or not given:
        return _words(gold) == _words(answer)
    units = expected[3] or "", given[3] or ""
    if units[0] != units[1] and (all(units) or _NOT_A_UNIT.search("".join(units))):
        return False
    error = abs(Fraction(expected[1]) - Fraction(given[1]))
    places = len(expected[1].partition(".")[2])
    return error == 0 or (places > 0 and 2 * error * 10**places < 1)


def same_cell(gold: str, answer: str) -> bool:
    if max(len(gold), len(answer)) > MAX_LENGTH or not answer.strip():
        return gold.strip() == answer.strip() != ""
    expected, given = _parts(gold), _parts(answer)
    if len(expected) != len(given):  # "Osaka, Japan" without its comma
        return [word for part in expected for word in _words(part)] == [word for part in given for word in _words(part)]
    return all(map(_same_part, expected, given))
