"""A seeded generator of word problems: two or three additions and subtractions, among sentences that do not count."""

import random
from typing import Literal

from caspo.core.records import Problem
from caspo.core.seeds import derive_seed

SIZES = {"train": 4000, "test": 500}
# Each set's opening totals and its amounts. A 135M model often miscalculates with those of the first.
GENERATED = {"word-problems": (range(10, 30), range(2, 10)), "easy-word-problems": (range(5, 11), range(2, 7))}
PEOPLE = ["baker", "farmer", "teacher", "painter", "sailor", "nurse", "pilot", "cook"]
THINGS = ["apples", "pencils", "stamps", "coins", "marbles", "books", "shells", "cards", "buttons", "candles", "eggs"]
GAINS = ["buys", "finds", "wins", "is given", "collects"]
LOSSES = ["sells", "loses", "throws away", "gives away", "donates"]
DISTRACTORS = [
    "A {other} has {n} {things}.",
    "{who} walks {n} miles.",
    "{who} works {n} hours a day.",
    "{who} has {n} cousins.",
]


def _problem(identifier: str, rng: random.Random, totals: range, possible_amounts: range) -> Problem:
    person, other = rng.sample(PEOPLE, 2)
    who, things, total = rng.choice(["He", "She"]), rng.choice(THINGS), rng.choice(totals)
    opening, amounts = f"A {person} has {total} {things}.", rng.sample(possible_amounts, 5)
    sentences, lines = [], []
    for amount in amounts[: rng.randint(2, 3)]:
        gain = amount >= total or rng.random() < 0.5
        result = total + amount if gain else total - amount
        sentences.append(f"{who} {rng.choice(GAINS if gain else LOSSES)} {amount} {things}.")
        lines.append(f"{total} {'+' if gain else '-'} {amount} = {result}")
        total = result
    for template, amount in zip(rng.sample(DISTRACTORS, rng.randint(1, 2)), amounts[3:], strict=False):
        sentences.insert(rng.randint(0, len(sentences)), template.format(who=who, other=other, n=amount, things=things))
    question = " ".join([opening, *sentences, f"How many {things} does the {person} have now?"])
    return Problem(identifier, question, str(total), "\n".join([*lines, f"The answer is \\boxed{{{total}}}."]))


def word_problems(part: Literal["train", "test"], name: str = "word-problems") -> list[Problem]:
    identifiers = [f"{name}-{part}-{index}" for index in range(SIZES[part])]
    return [_problem(each, random.Random(derive_seed(each)), *GENERATED[name]) for each in identifiers]
