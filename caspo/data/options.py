"""The options of a multiple-choice row, and which of them its answer means."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from caspo.data.fields import Broken, structured, text_of
from caspo.data.names import plain

LETTERS = "ABCDEFGHIJ"
_COLUMN = re.compile(r"(?P<prefix>option|choice|opt|op|)(?P<label>[a-j]|\d\d?)")

Reading = Literal["text", 0, 1]  # a number is an option's text, or its position counted from 0 or from 1
ANY_READING: frozenset[Reading] = frozenset(("text", 0, 1))


@dataclass(frozen=True)
class Options:
    texts: list[str]
    labels: list[str]  # the row's own, if it has any

    def lettered(self) -> str:
        return "\n".join(f"{letter}. {text}" for letter, text in zip(LETTERS, self.texts, strict=False))

    def named_by(self, answer: str) -> int | None:
        """The position of the option that has this label or letter."""
        for labels in (self.labels, list(LETTERS[: len(self.texts)])):
            if answer.upper() in labels:
                return labels.index(answer.upper())
        return None

    def readings(self, answer: str) -> dict[Reading, int]:
        """The position that the answer means, under each reading that fits it."""
        found: dict[Reading, int] = {"text": self.texts.index(answer)} if self.texts.count(answer) == 1 else {}
        if number := re.fullmatch(r"(\d\d?)(\.0)?", answer):
            firsts: tuple[Literal[0, 1], ...] = (0, 1)
            found |= {
                first: int(number[1]) - first for first in firsts if 0 <= int(number[1]) - first < len(self.texts)
            }
        return found

    def letter(self, answer: str, possible: frozenset[Reading]) -> str:
        """`possible` are the readings that the whole file allows."""
        if (position := self.named_by(answer)) is not None:
            return LETTERS[position]
        readings = self.readings(answer)
        meant = {position for reading, position in readings.items() if reading in possible or [*readings] == ["text"]}
        if len(meant) == 1:
            return LETTERS[meant.pop()]
        remedy = ", or set data.first_option to 0 or 1 if answers are positions" if readings else ""
        raise Broken(
            f"the answer {answer!r:.60} does not single out an option. "
            f"Give a letter from A to {LETTERS[len(self.texts) - 1]}{remedy}"
        )


def readings_allowed(rows: Iterable[tuple[Options, str]]) -> frozenset[Reading]:
    """Those that fit all of a file's answers. One answer of 0 shows that positions are counted from 0."""
    each = (options.readings(answer) for options, answer in rows if options.named_by(answer) is None)
    return ANY_READING.intersection(*filter(None, each))


def _labelled(pairs: Iterable[tuple[Any, Any]], column: str) -> Options:
    texts = {text_of(label, column).strip("().").upper(): text_of(text, column) for label, text in pairs}
    labels = sorted(texts, key=lambda label: (len(label), label))
    while labels and not texts[labels[-1]]:  # other rows have more options
        labels.pop()
    if not all(re.fullmatch(r"[A-J]|\d\d?", label) for label in labels) or len(labels) > len(LETTERS):
        raise _no_options(column)
    if empty := [label for label in labels if not texts[label]]:
        raise Broken(f"option {empty[0]} is empty. Fill it in or remove the row")
    return Options([texts[label] for label in labels], labels)


def _no_options(column: str) -> Broken:
    return Broken(
        f"{column!r} is not a list of up to {len(LETTERS)} options, nor an object of them by letter. "
        "Set data.columns.choices to one, or to '' if the question needs none"
    )


def options_in(cell: Any, column: str) -> Options | None:
    cell = structured(cell)
    if cell in (None, "", [], {}):
        return None
    if isinstance(cell, dict) and isinstance(cell.get("label"), list):  # ARC's layout
        if not isinstance(cell.get("text"), list) or len(cell["text"]) != len(cell["label"]):
            raise _no_options(column)
        return _labelled(zip(cell["label"], cell["text"], strict=True), column)
    if isinstance(cell, dict):
        options = _labelled(cell.items(), column)
        return options if options.texts else None
    if not isinstance(cell, list) or len(cell) > len(LETTERS):
        raise _no_options(column)
    if all(isinstance(item, dict) and {"label", "text"} <= item.keys() for item in cell):
        return _labelled(((item["label"], item["text"]) for item in cell), column)
    return Options([text_of(item, column) for item in cell], [])


def options_in_columns(values: dict[str, Any], answers: list[str]) -> Options | None:
    """From columns such as A to D, `option_a` or `choice 1`. Columns `a` and `b` may be a problem's numbers."""
    named = {name: found for name in values if (found := _COLUMN.fullmatch(plain(name).strip("()."))) is not None}
    prefixed = {found["label"]: values[name] for name, found in named.items() if found["prefix"]}
    if len(prefixed) > 1:
        options = _labelled(prefixed.items(), "options")
        return options if options.texts else None
    bare = {found["label"]: name for name, found in named.items() if not found["prefix"]}
    letters = LETTERS.lower()[: next((index for index, letter in enumerate(LETTERS.lower()) if letter not in bare), 10)]
    answered_by_letter = bool(answers) and set(map(str.lower, answers)) <= set(letters)
    if len(letters) < 2 or not (answered_by_letter or (len(letters) > 2 and bare["a"].isupper())):
        return None
    options = _labelled(((letter, values[bare[letter]]) for letter in letters), "options")
    return options if options.texts else None
