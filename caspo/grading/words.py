"""Answers that are words: names, short phrases, spelled-out numbers and sentences."""

import re


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


NEGATIONS = word_set("not no never neither nor none cannot cant dont doesnt isnt arent wont wrong incorrect false")
# Beside a number, each of these makes it something other than the answer: "5 or more", "3 fourths", "maybe 7".
CHANGES_MEANING = NEGATIONS | word_set(
    "or and but if unless except maybe perhaps possibly probably either least most less more fewer greater than over "
    "under above below between plus minus times divided squared cubed factorial root power half halves third thirds "
    "quarter fourth fourths fifth fifths sixths sevenths eighths ninths tenth tenths hundredths thousandths negative "
    "tens hundreds remainder impossible mod modulo base twice double otherwise onwards upwards etc"
)
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
_NUMBERS = {word: value for value, word in enumerate((_SMALL + "seventeen eighteen nineteen").split())}
_TENS = {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90}
_SYNONYMS = dict.fromkeys(("true", "possible", "it is possible"), "yes")
_SYNONYMS |= dict.fromkeys(("false", "impossible", "it is impossible", "not possible", "it is not possible"), "no")
_SYNONYMS |= {"dne": "undefined", "does not exist": "undefined"}


def is_word(letters: str) -> bool:
    """Tell a word such as "dear" from a product of symbols such as "abc" or "mgh"."""
    if len(letters) < 3 or not re.search("[aeiou]|[^x]y$|[a-w]y[a-w]", letters.lower()):
        return False
    return len(letters) > 4 or not re.fullmatch("a?b?c?d?|[abc]{3}|[abc]*[xyz]+", letters)


def spelled_number(text: str) -> int | None:
    """Read a number under a hundred that is written in words."""
    first, *rest = re.split("[- ]", text.lower())
    if not rest:
        return _NUMBERS.get(first, _TENS.get(first))
    if first in _TENS and len(rest) == 1 and 0 < _NUMBERS.get(rest[0], 0) < 10:
        return _TENS[first] + _NUMBERS[rest[0]]
    return None


def _tokens(text: str) -> list[str]:
    tokens = re.findall(
        r"\d+(?:\.\d+)?|[^\W\d]+|(?<![a-z])-|-(?![a-z])|[^\w\s.,;:\"?¤-]", text.lower().replace("'", "")
    )
    if len(tokens) > 1 and tokens[0] in ("a", "an", "the") and tokens[1].isalpha() and len(tokens[1]) > 2:
        del tokens[0]
    return _SYNONYMS.get(" ".join(tokens), " ".join(tokens)).split()


def same_words(gold: str, answer: str) -> bool:
    """Whether two texts say the same, or one is the point of the other's sentence."""
    if not all(re.search(r"[A-Za-z]{2}|[^\x00-\xff]", re.sub(r"\\[A-Za-z]+", "", text)) for text in (gold, answer)):
        return False
    expected, given = _tokens(gold), _tokens(answer)
    if not expected or not given or expected == given:
        return bool(expected) and expected == given
    for short, sentence, text in ((expected, given, answer), (given, expected, gold)):
        if short in (["yes"], ["no"]):
            if short is given and any(token.isdigit() for token in sentence):
                return False  # "Yes, 12" asks for the 12 too
            opposite = "no" if short == ["yes"] else "yes"
            return bool(re.match(rf"(?i){short[0]} ?[,.;:]", text)) and not {opposite, "or", "maybe"} & set(sentence)
    if given == [*expected, "wins"] or expected == [*given, "wins"]:
        return True
    if len(expected) < 4 or len(given) > 3 or (NEGATIONS | {"or", "and"}) & set(expected):
        return False
    if expected[-len(given) - 1 :] in (["is", *given], ["are", *given]):
        return True
    # "Petya gets the last token" answers a question about who, or which.
    is_subject = expected[: len(given)] == given and all(word.isalpha() and len(word) > 2 for word in given)
    return is_subject and gold[0].isupper() and not re.match(r"The |All |Any |Every |There |Only |For ", gold)
