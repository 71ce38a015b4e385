"""Find the final answer of a response, without looking at the gold."""

import re
from collections.abc import Callable
from typing import NamedTuple

from caspo.grading.boxes import RETRACTION, final_boxes, find_boxes
from caspo.grading.chinese import ANNOUNCEMENT, HAN, value_in_chinese
from caspo.grading.replies import reply_of
from caspo.grading.units import SCALES, known_unit
from caspo.grading.words import CHANGES_MEANING

TAIL = 4000  # characters that are split into sentences: those that close a text, or follow an announcement
_ANNOUNCEMENT = re.compile(
    r"(?i)\b(?:answer|(?:correct|best|right) (?:option|choice))s?\b"
    r"(?:(?: to [\w ]{1,40}?)?\** (?:is|are|would be|should be|must be|will be)\b\**:?"
    r"|\** ?[:：=]|\**(?<=final answer) *\n)"
    r"|(?<!#)####(?= *[-$\d.,/]+ *(?:\r?\n|$))"
    r"|```output\n(?=.+\n```\s*$)"
    rf"|{ANNOUNCEMENT}"
)
# An assignment in a program that has no fence around it, and goes on after it.
_VARIABLE = re.compile(r"(?m)(?:^[ \t]*|[`.]|\b(?:int|float|double|let|var|const) )answer ?=(?=.*\n\s*\S|.*`)")
_TAGGED = re.compile(r"(?is)[\[<]answer[\]>]((?:(?![\[<]answer[\]>]).)*?)(?:[\[<]/answer[\]>]|$)")
_REFUSAL = re.compile(
    r"(?i)\b(?:cannot|can't|can not|unable|unsure|not sure|no answer|don't know|do not know|could not|couldn't"
    r"|is not(?!.*\b(?:is|are)\b)|isn't|not equal|wrong|incorrect|maybe|perhaps|guess|might|give up)\b|\?$"
)
_PLANNING = re.compile(r"(?i)\W*(?:(?:now|next|first|then),? )?(?:let|step \d|we need|we will|i need|i will|suppose)")
_FINISHED = re.compile(r"(?:[.!$*]|\\[\])]|=[^=]*\d[^=]*|(?:(?:is|are):?|[a-z\d]\.) +\$?\d[\d,.]*)$")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<![ap]\.m\.)(?<!\b[A-J]\.)\**\s+(?=[A-Z*])|\n|(?<=[。！？])")
_FORMULA = re.compile(
    r"\\\[(?s:.+?)\\\]|\\\(.+?\\\)|\$\$(?s:.+?)\$\$"
    r"|(?<!\\)\$(?![\d,.]+,? (?:[a-z]{2}|[-+*/=x×] (?:\$|[^$]*\$\d)))(?:\\.|[^$\n\\])+\$(?!\d)"
)
_TOKEN = re.compile(rf"{_FORMULA.pattern}|[^\s*]*[^\s*]|(?<=[\s\w)])\*(?=[\s\w(])")
_IS_MATHEMATICS = re.compile(r"^[-+*/=×÷^<>≤≥≈±]+$|^(?!.*(?<![\\A-Za-z])[A-Za-z]{5})(?s:.*)[\d\\π√]|^\$|^\\")
_GIVES_VALUE = {"is", "are", "be", "was", "were", "equals", "=", "get", "gives", "costs"}
_GIVES_CONTEXT = {"of", "for", "in", "after", "per", "at", "than", "from", "on", "with", "by", "the", "all", "to", "a"}
_SOFTENERS = {"approximately", "about", "exactly", "indeed", "therefore", "thus", "equal", "simply", "just", "either"}
_QUALIFIES = CHANGES_MEANING - {"and"}
_CONCLUSION = re.compile(r"(?i)^\W*(?:so|thus|therefore|hence|in conclusion|the (?:total|result))\b|\*\*\d")


class _Value(NamedTuple):
    before: str  # the word that leads up to it
    text: str


def stated_answer(response: str, read_prose: Callable[[str, bool], str | None]) -> str | None:
    """Return the boxed answer, else what `read_prose` finds in the announced answer or, failing one, in the text."""
    reply = reply_of(response)
    boxes = find_boxes(reply)
    if not boxes:
        statement = announced(reply)
        return read_prose(statement, True) if statement else read_prose(reply.strip()[-TAIL:], False)
    after = reply[boxes[-1].end :]
    if boxes[-1].contents == "":
        statement = announced(after)
    else:
        retraction = RETRACTION.search(after)
        statement = announced(after[retraction.start() :]) if retraction else None
    return read_prose(statement, True) if statement else final_boxes(reply, boxes)


def tagged(text: str) -> str | None:
    found = _TAGGED.findall(text)
    return found[-1].strip() if found else None


def announced(text: str) -> str | None:
    """Return the sentence after the last "answer is" or the like."""
    if inside := tagged(text):
        return inside
    assignments = {match.end() for match in _VARIABLE.finditer(text)} if "answer" in text else set()
    for match in reversed(list(_ANNOUNCEMENT.finditer(text))):
        rest = text[match.end() : match.end() + TAIL].lstrip(" \n\r\t:*")
        if match.end() not in assignments and (sentences := _sentences(rest)):
            return sentences[0].replace("**", "").strip()
    return None


def _sentences(text: str) -> list[str]:
    joined = _FORMULA.sub(lambda match: " ".join(match[0].split()), text)
    return [sentence.strip() for sentence in _SENTENCE_END.split(joined) if sentence.strip()]


def last_sentence(text: str) -> str:
    return (_sentences(text) or [""])[-1]


def value_in_prose(text: str, is_announced: bool) -> str | None:
    """Pick the value that an announced answer, or else the close of a text, gives."""
    if HAN.search(text) and HAN.search(closing := last_sentence(text)) and re.search(r"[\d\\]", closing):
        return value_in_chinese(closing, is_announced)
    if is_announced:
        return _announced_value(text)
    sentences = _sentences(text)
    if len(sentences) == 1 and not _REFUSAL.search(text) and not _PLANNING.match(text):
        values = _values(text)
        if not values[0].before if values else len(text.split()) <= 3:
            return _announced_value(text)
    # A text that breaks off, or only plans its next step, has given no answer.
    if not sentences or not _FINISHED.search(sentences[-1]):
        return None
    if repeated := re.search(r"\. +\$?(\d[\d,.]*)$", sentences[-1]):
        return repeated[1]
    for back, sentence in enumerate(sentences[:-4:-1]):
        sentence = re.sub(r"^(?:Since|Because|As) [^,]*, ", "", sentence)
        if _REFUSAL.search(sentence) or _PLANNING.match(sentence):
            return None
        is_remark = not re.search(r"[\d=]|\\pi|(?:\bis|\bare|:) (?:\$|\\[(\[])", sentence)
        if not is_remark and (back == 0 or _CONCLUSION.search(sentence)):
            return _main_value(sentence)
    return None


def _announced_value(sentence: str) -> str | None:
    if _REFUSAL.search(re.split(r",? (?:because|since|as) ", sentence)[0]):
        return None
    if word := re.match(r"(?i:(yes|no|true|false))(?=[,;] | because| since)|([A-J])(?= because| since)", sentence):
        return word[0]
    values = _values(sentence)
    if not values or re.match(r"\([A-J]\)|[A-J](?:[.)] |\.?$)", sentence):
        return sentence.rstrip(".。")
    return _main_value(sentence) if values[0].before else values[0].text


def _main_value(sentence: str) -> str | None:
    values = _values(sentence)
    bold = [value for span in re.findall(r"\*\*(.+?)\*\*(?<!:\*\*)", sentence) for value in _values(span)]
    given = [value for value in values if value.before in _GIVES_VALUE]
    free = [value for value in values if value.before not in _GIVES_CONTEXT]
    candidates = bold or given or free[:1] or values
    return candidates[-1].text if candidates and candidates[-1].before not in _QUALIFIES else None


def values_of_sentence(sentence: str) -> list[str]:
    """List the values in a plain statement such as "There are 12 ways"."""
    words = re.findall(r"(?<![\\A-Za-z])[a-z]{2,}", sentence.lower())
    if len(words) < 3 or not re.match("[A-Z][a-z]+ ", sentence) or _QUALIFIES.intersection(words):
        return []
    return [] if _REFUSAL.search(sentence) else [value.text for value in _values(sentence)]


def mathematics_in(text: str) -> list[str]:
    """List the formulas of a text, and the runs of mathematics in its sentences with their units."""
    runs = [value.text for sentence in _sentences(HAN.sub(" ", text)) for value in _values(sentence)]
    return [*_FORMULA.findall(text), *runs]


def _values(sentence: str) -> list[_Value]:
    """List each run of mathematics in a sentence."""
    sentence = re.sub(r"\b[Nn]egative (?=\d)", "-", sentence)
    matches = [match for match in _TOKEN.finditer(sentence.replace("**", " ")) if match[0] not in ".,:"]
    tokens = [match[0] for match in matches]
    sentence_ends = [match.string.startswith(".", match.end()) for match in matches]
    is_mathematics = [bool(_IS_MATHEMATICS.search(token)) for token in tokens] + [False]
    values: list[tuple[str, list[str]]] = []
    before, is_open = "", False
    for at, token in enumerate(tokens):
        word, following = token.strip(".,:;!").lower(), tokens[at + 1] if at + 1 < len(tokens) else ""
        is_symbol = len(word) == 1 and word.isalpha() and (following[:1] in tuple("=+-*/<>") or before in tuple("+-="))
        if is_mathematics[at] or is_symbol:
            if not is_open or (_is_display(token) and _is_display(tokens[at - 1])):
                values.append((before, []))
            values[-1][1].append(token)
            before, is_open = word, not token.endswith((":", ".")) and not sentence_ends[at]
        elif is_open and _continues(word, following, is_mathematics[at + 1], tokens[at - 1]):
            values[-1][1].append(token)
            before = word
        else:
            is_open = False
            if (
                word == "of"
                and at > 1
                and (tokens[at - 1] == "total" or (tokens[at - 2] in ("a", "an") and not values))
            ):
                before = "is"  # a speed of 7
            elif word not in _SOFTENERS and not (word == "to" and before in _GIVES_VALUE):
                is_adjective = at > 1 and tokens[at - 1] == "the" and word not in _GIVES_VALUE | _QUALIFIES
                before = "the" if is_adjective else word  # for the remaining 3
    found = [_Value(word, " ".join(run).rstrip(".,:;").removeprefix("= ")) for word, run in values]
    return [value for value in found if value.text != "-"]  # the bullet of a list


def _is_display(token: str) -> bool:
    return token.startswith((r"\[", "$$"))


def _continues(word: str, following: str, before_mathematics: bool, previous: str) -> bool:
    """Whether a word belongs to the value before it, as its unit or as a link to an alternative."""
    if word in ("and", "or", "to"):
        return before_mathematics or word == "or"
    if previous == "or" or word in ("pi", "percent", "plus", "minus", "squared", "cubed", "factorial", "thirds"):
        return not previous.endswith(",")
    if word in ("less", "more", "fewer", "times"):
        return (following == "than" and word == "less") or (word == "times" and before_mathematics)
    is_unit = word in SCALES or word in ("a.m", "p.m", "am", "pm") or (word != "in" and known_unit(word) is not None)
    return is_unit and not previous.endswith(",") and following not in ("per", "squared")
