"""Users' text inside Markdown, where it must stay text."""

import re
from collections.abc import Iterable


def markdown_table(columns: list[str], body: Iterable[list[str]]) -> str:
    rows = [columns, ["---"] * len(columns), *body]
    return "\n".join("| " + " | ".join(re.sub(r"([|<>\[\]*`])", r"\\\1", cell) for cell in row) + " |" for row in rows)
