"""Answers from a fixed set: option letters, yes or no, and BoardgameQA's three verdicts."""

import re
from dataclasses import dataclass

from caspo.grading.extraction import last_sentence, stated_answer
from caspo.grading.notation import UPRIGHT, normalise

MAX_LENGTH = 1000
_LETTER = re.compile(
    r"(?:(?i:option|choice|answer|letter):? *)?"
    r"(?:[(\[] *([A-Ja-j]) *[)\]]|([A-Ja-j])$|([A-J])(?=[.):]|, [a-z]{2}| -| \(| because| since))"
)
_ANOTHER_LETTER = re.compile(
    r"^[ ,.)]*(?:(?:or|and|/|maybe|perhaps|possibly|option|[,&]) *)*\(?([A-J])\)?(?:$|[,.]| or\b| and\b)"
    r"|\b(?:or|and|maybe) +(?:option )?\(([A-J])\)"
)


def _plain(text: str) -> str:
    return normalise(text[:MAX_LENGTH]).replace(UPRIGHT, "").strip("*\"'` ")


def choice_letter(text: str) -> str | None:
    """Read the one option that a text such as "(B) 12 cm" names."""
    text = _plain(text)
    if not (match := _LETTER.match(text)):
        return None
    letter = (match[1] or match[2] or match[3]).upper()
    other = _ANOTHER_LETTER.search(text[match.end() :])
    return None if other and (other[1] or other[2]) != letter else letter


def extract_choice(response: str) -> str | None:
    def in_prose(text: str, is_announced: bool) -> str | None:
        if is_announced or len(text) < 6:
            return text
        sentence = last_sentence(text)
        named = set(re.findall(r"(?:(?<!\w)\(|(?i:option|choice) |\*\*)([A-J])\b", sentence))
        chooses = re.search(r"(?i)\b(?:correct|best|choose|select|pick|matches|therefore|thus|so)\b", sentence)
        if len(named) == 1 and chooses and sentence.endswith((".", ")", "*")):
            return None if re.search(r"(?i)\b(?:not|incorrect|wrong|eliminate|out)\b|n't", sentence) else named.pop()
        return text if "\n" not in text and re.match(r"\(?[A-J][.)]", text) and sentence == text else None

    answer = stated_answer(response, in_prose)
    if answer and not choice_letter(answer) and len(options := re.findall(r"(?<!\w)\(([A-J])\)", answer)) == 1:
        return options[0] if re.search(r"\([A-J]\)\.?$", answer) and " not " not in f" {answer}" else None
    return answer and choice_letter(answer)


def same_choice(gold: str, answer: str) -> bool:
    letter = choice_letter(gold)
    return letter is not None and letter == choice_letter(answer)


@dataclass(frozen=True)
class Verdicts:
    """A few verdicts, each with a pattern of its spellings."""

    spellings: dict[str, str]

    def read(self, text: str) -> str | None:
        text = _plain(text).lower()
        for verdict, spelling in self.spellings.items():
            if match := re.match(rf"(?:{spelling})(?=$|[.,;:!\"'*)]| [-(]| because| since| as\b)", text):
                hedge = rf"\W*(?:or |and |maybe )*(?:{'|'.join(self.spellings.values())})(?:$|[.,]| or )"
                rest = text[match.end() :]
                return None if re.match(hedge, rest) and not re.match(rf"\W*(?:{spelling})\W*$", rest) else verdict
        return None

    def extract(self, response: str) -> str | None:
        def in_prose(text: str, is_announced: bool) -> str | None:
            if is_announced:
                return text
            closing = re.sub(r"(?i)^(?:so|thus|therefore|hence),? ", "", last_sentence(text))
            closing = re.sub(r"(?i)^.*\b(?:statement|claim|label|conclusion) is ", "", closing)
            return self.read(closing) or self.read(text.partition("\n")[0])

        answer = stated_answer(response, in_prose)
        return answer and self.read(answer)

    def same(self, gold: str, answer: str) -> bool:
        verdict = self.read(gold)
        return verdict is not None and verdict == self.read(answer)


YES_NO = Verdicts({"yes": "yes|true", "no": "no|false"})
BOARDGAME = Verdicts(
    {
        "True": "true|proved|proven|yes",
        "False": "false|disproved|disproven|no",
        "Uncertain": "uncertain|unknown|undetermined|cannot be determined",
    }
)
