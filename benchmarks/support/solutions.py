"""Pairs cut from ProcessBench's solutions: one at the first wrong step, and one at half of the right ones before it."""

import random
from typing import Any

from caspo.core.records import Pair, Problem
from caspo.models.codec import Codec
from caspo.models.prompting import user_message
from caspo.recipe.schema import PAPER_PROMPT


def reviewed(row: dict[str, Any]) -> list[str]:
    """The steps up to the first wrong one, or all of them."""
    return row["steps"][: row["label"] + 1 or None]


def cut_pairs(rows: list[dict[str, Any]], codec: Codec, rng: random.Random) -> list[Pair]:
    """The data has no second step to prefer, so one of equal length is borrowed from the other solutions.

    As in a real round, an unsure step's alternative follows it up to some token, and a correction need not.
    """
    words = [token for row in rows for token in codec.encode("\n\n".join(row["steps"]))]
    pairs = []
    for row in rows:
        prefix = codec.chat_ids(user_message(PAPER_PROMPT, Problem(row["id"], row["problem"], "")))
        right = len(reviewed(row)) - (row["label"] >= 0)
        prompt, unsure = len(prefix), rng.sample(range(right), (right + rng.randrange(2)) // 2)
        for index, text in enumerate(reviewed(row)):
            step = codec.encode(text + "\n\n")
            other = words[(start := rng.randrange(len(words) - len(step))) : start + len(step)]
            if index == row["label"]:
                pairs.append(Pair(row["id"], "wrong", prefix, other, step, prompt, "", "", ""))
            elif index in unsure:
                fork = rng.randrange(len(step))
                pairs.append(Pair(row["id"], "unsure", prefix, step, step[:fork] + other[fork:], prompt, "", "", ""))
            prefix = prefix + step
    return pairs
