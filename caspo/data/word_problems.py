"""A seeded generator of word problems: two or three additions and subtractions, among sentences that do not count."""

import random
from typing import Literal

from caspo.records import Problem
from caspo.seeds import derive_seed

SIZES = {"train": 4000, "test": 500}
PEOPLE = ["The baker", "The farmer", "The teacher", "The painter", "The sailor", "The nurse", "The pilot", "The cook"]
THINGS = ["apples", "pencils", "stamps", "coins", "marbles", "books", "shells", "cards", "buttons", "candles", "eggs"]
GAINS = [
    "{who} buys {n} {things}.",
    "{who} finds {n} {things}.",
    "{who} wins {n} {things}.",
    "{other} gives {whom} {n} {things}.",
    "{who} takes {n} {things} from {other_whom}.",
]
LOSSES = [
    "{who} sells {n} {things}.",
    "{who} loses {n} {things}.",
    "{who} throws away {n} {things}.",
    "{who} gives {other_whom} {n} {things}.",
    "{other} takes {n} {things} from {whom}.",
]
DISTRACTORS = [
    "{other} has {n} {things}.",
    "{other} sells {n} {things}.",
    "{who} buys {n} {other_things}.",
    "{who} loses {n} {other_things}.",
    "{who} is {n} miles from home.",
]


def _problem(identifier: str, rng: random.Random) -> Problem:
    who, other = rng.sample(PEOPLE, 2)
    things, other_things = rng.sample(THINGS, 2)
    words = {"who": who, "whom": who.lower(), "other": other, "other_whom": other.lower()}
    words |= {"things": things, "other_things": other_things}
    total = rng.randint(20, 49)
    opening, amounts = f"{who} has {total} {things}.", rng.sample(range(2, 20), 5)
    sentences, lines = [], []
    for amount in amounts[: rng.randint(2, 3)]:
        gain = amount >= total or rng.random() < 0.5
        result = total + amount if gain else total - amount
        sentences.append(rng.choice(GAINS if gain else LOSSES).format(n=amount, **words))
        lines.append(f"{total} {'+' if gain else '-'} {amount} = {result}")
        total = result
    for amount in amounts[3 : 3 + rng.randint(1, 2)]:
        sentences.insert(rng.randint(0, len(sentences)), rng.choice(DISTRACTORS).format(n=amount, **words))
    question = " ".join([opening, *sentences, f"How many {things} does {who.lower()} have now?"])
    return Problem(identifier, question, str(total), "\n".join([*lines, f"The answer is \\boxed{{{total}}}."]))


def word_problems(part: Literal["train", "test"]) -> list[Problem]:
    names = [f"word-problems-{part}-{index}" for index in range(SIZES[part])]
    return [_problem(name, random.Random(derive_seed(name))) for name in names]
