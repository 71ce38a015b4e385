"""Divides problems into training, validation and held-out sets that share nothing with each other or a test set."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from caspo.core.errors import CaspoError
from caspo.core.records import Problem
from caspo.core.seeds import derive_seed
from caspo.data.sameness import Questions, question_key
from caspo.recipe.data import DataSettings

_LAYOUT = re.compile(r"[\s$]|\\[()\[\],;! ]|\\left|\\right|[.?](?!\d)")


@dataclass(frozen=True)
class Dropped:
    id: str
    reason: str


@dataclass(frozen=True)
class Splits:
    train: list[Problem]
    validation: list[Problem]
    held_out: list[Problem]
    dropped: list[Dropped]


def _place(problem: Problem) -> int:
    """Decides which set a problem falls in. Promotion compares runs on the validation problems that they share,
    so this must stay as it is when `question_key` learns more spellings."""
    return derive_seed("split", _LAYOUT.sub("", problem.question).casefold())


def at_most(problems: list[Problem], limit: int | None) -> list[Problem]:
    """A fixed sample, in the set's own order. The first rows would not do, as many sets are sorted by topic."""
    kept = set(sorted((problem.id for problem in problems), key=partial(derive_seed, "limit"))[:limit])
    return [problem for problem in problems if problem.id in kept]


def split_problems(problems: list[Problem], tests: Iterable[Problem], data: DataSettings, seed: int) -> Splits:
    """Validation does not depend on the seed or the rows' order, so that runs on the same data can be compared."""
    tested = Questions(tests)
    unique: dict[tuple[str, str], Problem] = {}
    dropped, places = [], []
    for problem in problems:
        if problem in tested:
            dropped.append(Dropped(problem.id, "in a test set"))
            continue
        key = question_key(problem), problem.system
        places.append((_place(problem), key))
        if (first := unique.setdefault(key, problem)) is not problem:
            dropped.append(
                Dropped(problem.id, "repeated" if first.answer == problem.answer else "repeated with another answer")
            )
    if len(unique) < (fewest := 2 if data.test else 3):  # one for each set
        raise CaspoError(
            f"{data.train} leaves {len(unique)} problems once repeats and test problems are dropped. "
            f"Training needs at least {fewest}: add problems, or change data.test."
        )
    ordered = [unique[key] for key in dict.fromkeys(key for _, key in sorted(places))]
    most = max(len(ordered) // 5, 1)
    validation = min(data.validation_size, most)
    held_out = 0 if data.test else min(data.held_out_size, most)
    # Held-out problems come from the far end, so that a larger validation set never takes them in.
    rest = ordered[validation : len(ordered) - held_out]
    train = sorted(rest, key=lambda problem: derive_seed(seed, "order", problem.question))[: data.train_size]
    return Splits(train, ordered[:validation], ordered[::-1][:held_out], dropped)
