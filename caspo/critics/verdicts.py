"""Reads a judge's verdict on a step, from its token probabilities or from its words."""

import re

from caspo.core.records import Label
from caspo.core.thinking import after_thinking
from caspo.engines.protocol import TokenChoice

LEAST_PROBABILITY = 0.5  # a verdict that the judge gives less than this is a guess

_WORDS: dict[str, Label] = {
    "correct": "correct",
    "right": "correct",
    "valid": "correct",
    "accurate": "correct",
    "yes": "correct",
    "true": "correct",
    "wrong": "wrong",
    "incorrect": "wrong",
    "invalid": "wrong",
    "inaccurate": "wrong",
    "flawed": "wrong",
    "no": "wrong",
    "false": "wrong",
}
_OPPOSITE: dict[Label, Label] = {"correct": "wrong", "wrong": "correct"}
_MARKUP = re.compile(r"\\(?:boxed|text\w*|math\w+)|\\[()\[\]]|[*_`$\"“”{}#]")

_NOT = r"(?P<negated>not |n['’]t )?"
_ADVERB = r"(?:(?:also|indeed|therefore|thus|still|clearly|entirely|completely|fully|quite|\w+ically) )*"
# "correct or wrong" and "correct?" decide nothing.
_WORD = rf"(?P<word>{'|'.join(_WORDS)})\b(?! *(?:or\b|/|\?))"
_STEP = r"\b(?:the|this) (?:student['’]s )?(?:(?:new|last|given|current|proposed) )?step"
_IS = r"(?:is|was|(?:appears|seems|looks)(?: to be)?)"
_ANNOUNCED = re.compile(
    rf"\b(?:verdict|judge?ment|conclusion)\W{{1,6}}(?:is\W+)?{_NOT}{_WORD}(?! (?:error|mistake|issue))", re.I
)
_ALONE = re.compile(rf"(?:^\W*|\banswer(?: is)?\W+){_NOT}{_WORD}[^\w\n]*$", re.I | re.M)
_BOXED = re.compile(rf"\\boxed\{{(?:\\\w+\{{)* *{_NOT}{_WORD}[. ]*\}}", re.I)
_IN_PROSE = re.compile(
    rf"(?:{_STEP}(?: in [\w'’ ]{{1,30}}?)? {_IS}|^\W*(?:it|this|that)(?: is|['’]s)) ?{_ADVERB}{_NOT}{_ADVERB}{_WORD}",
    re.I,
)
_OPENING = re.compile(rf"\W*(?!right,){_NOT}{_WORD} *[.,!:;—–-]", re.I)
_HAS_AN_ERROR = re.compile(rf"{_STEP} (?:contains|has|makes) an? (?:\w+ )?(?:error|mistake)", re.I)
# "To see if the step is correct, ..." and "The step is correct, but ..." are no verdicts.
_SUPPOSING = re.compile(
    r"\b(?:if|whether|unless|assum\w+|suppos\w+|(?:to|let['’]s|us) (?:check|verify|ensure|confirm)|make sure"
    r"|not (?:sure|think|say|clear)|\w+n['’]t (?:think|say|tell)|cannot|doubt|unclear)\b",
    re.I,
)
_RESERVATION = re.compile(r"\b(?:but|however|except|until|up to|only)\b", re.I)


def without_thinking(reply: str) -> str:
    """A chat template may have opened the thinking already, and a reply may end inside it."""
    after = re.split("</reasoning>", after_thinking(reply), flags=re.I)[-1]
    return re.split("<reasoning>", after, flags=re.I)[0]


def _label(found: re.Match[str]) -> Label:
    label = _WORDS[found["word"].lower()]
    return _OPPOSITE[label] if found["negated"] else label


def _in_prose(text: str) -> set[Label]:
    labels: set[Label] = set()
    for sentence in re.split(r"(?<=[.!?])\s+|\n", text):
        for found in [*_IN_PROSE.finditer(sentence), *_HAS_AN_ERROR.finditer(sentence)]:
            if _SUPPOSING.search(sentence[: found.start()]):
                continue
            label = "wrong" if found.re is _HAS_AN_ERROR else _label(found)
            reserved = label == "correct" and _RESERVATION.search(sentence, found.end())
            labels.add("unknown" if reserved else label)
    return labels


def verdict_in_text(reply: str, material: str, answer: str = "") -> Label:
    """The plainest kind of statement in the reply decides, and if it is made both ways the verdict is `unknown`.

    A line copied from the `material` is not the judge's own. Where the problem's `answer` is itself a yes or a no,
    a bare or boxed one may be that answer, and is passed over.
    """
    copied = {line.strip() for line in material.splitlines()}
    lines = without_thinking(reply).splitlines()
    own = "\n".join(line for line in lines if not line.startswith(">") and line.strip() not in copied)
    plain = _MARKUP.sub("", own)

    def bare(*matches: re.Match[str] | None) -> set[Label]:
        ambiguous = ("yes", "no", "true", "false") if _MARKUP.sub("", answer).strip().lower() in _WORDS else ()
        return {_label(found) for found in matches if found and found["word"].lower() not in ambiguous}

    labels = (
        {_label(found) for found in _ANNOUNCED.finditer(plain)}
        or bare(*_BOXED.finditer(own), *_ALONE.finditer(plain))
        or bare(_OPENING.match(plain)) | _in_prose(plain)
    )
    return labels.pop() if len(labels) == 1 else "unknown"


def verdict_in_tokens(choices: list[TokenChoice]) -> tuple[Label, float] | None:
    """The verdict that these tokens open with, and its probability. None if their first word is no verdict."""
    text = "".join(choice.text for choice in choices)
    # Markup becomes spaces, so that a place in the text is still a place in the tokens.
    word = re.search(r"[A-Za-z]+", _MARKUP.sub(lambda markup: " " * len(markup[0]), text))
    if not word or word[0].lower() not in _WORDS:
        return None
    choice = [choice for choice in choices for _ in choice.text][word.start()]
    label, probability = _WORDS[word[0].lower()], choice.probability
    if _WORDS.get(_MARKUP.sub("", choice.runner_up).strip().lower()) == label:  # another spelling of the same verdict
        probability += choice.runner_up_probability
    return label if probability >= LEAST_PROBABILITY else "unknown", probability
