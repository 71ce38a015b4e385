"""Users' text inside Markdown, where it must stay text."""

import re
from collections.abc import Iterable


def as_text(words: str) -> str:
    return re.sub(r"([|<>\[\]*`])", r"\\\1", words)


def markdown_table(columns: list[str], body: Iterable[list[str]]) -> str:
    rows = [columns, ["---"] * len(columns), *body]
    return "\n".join("| " + " | ".join(map(as_text, row)) + " |" for row in rows)
