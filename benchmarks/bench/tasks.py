"""Three generated tasks. A model learns the small problems from worked solutions, and is then weak on large ones."""

import random
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Example:
    question: str
    steps: list[str]
    answer: str

    @property
    def solution(self) -> str:
        return "\n".join([*self.steps, f"\\boxed{{{self.answer}}}"])


def ledger(rng: random.Random, size: int) -> Example:
    """Arithmetic among distractors: `a37a+5b-3a-2?` asks for a's balance, which starts at 37."""
    owner, *others = rng.sample("abcd", 3)
    balance = rng.randint(25, 74)
    accounts = [owner] * size + rng.choices(others, k=rng.randint(0, size // 2 + 1))
    question, steps = f"{owner}{balance}", []
    for account in rng.sample(accounts, len(accounts)):
        change = rng.choice([each for each in range(-9, 10) if each and 10 <= balance + each <= 99])
        question += f"{account}{change:+d}"
        if account == owner:
            balance += change
            steps.append(f"{change:+d}={balance}")
    return Example(f"{question}?", steps, str(balance))


def sorting(rng: random.Random, size: int) -> Example:
    """Rewriting: `5381?` asks for the digits in order. Each step takes out the smallest and copies the rest."""
    left = rng.choices("123456789", k=size)
    question, answer, steps = "".join(left), "".join(sorted(left)), []
    for smallest in answer[:-1]:
        left.remove(smallest)
        steps.append(f"{smallest}:{''.join(left)}")
    return Example(f"{question}?", steps, answer)


def cups(rng: random.Random, size: int) -> Example:
    """Tracking a state: `3:13,45?` puts a ball under cup 3 of six, and swaps cups. One guess in six is right."""
    start = ball = rng.choice("123456")
    swaps, steps = [], []
    for _ in range(size):
        first = ball if rng.random() < 0.6 else rng.choice("123456")
        second = rng.choice("123456".replace(first, ""))
        ball = {first: second, second: first}.get(ball, ball)
        swaps.append("".join(rng.sample([first, second], 2)))
        steps.append(f"{swaps[-1]}={ball}")
    return Example(f"{start}:{','.join(swaps)}?", steps, ball)


@dataclass(frozen=True)
class Task:
    make: Callable[[random.Random, int], Example]
    small: range  # the sizes that fill pre-training
    rare: range  # the sizes that it seldom has
    rare_share: float
    updates: int  # of pre-training
    large: range  # the sizes of the problems that come with answers alone


TASKS = {
    "ledger": Task(ledger, small=range(1, 6), rare=range(6, 8), rare_share=0.01, updates=1400, large=range(6, 9)),
    "sorting": Task(sorting, small=range(2, 6), rare=range(6, 8), rare_share=0.04, updates=300, large=range(6, 9)),
    "cups": Task(cups, small=range(1, 6), rare=range(6, 9), rare_share=0.01, updates=500, large=range(6, 9)),
}
