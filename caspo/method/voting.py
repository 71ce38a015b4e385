"""Weighted votes over final answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import comb

from caspo.core.records import Branch, text_of
from caspo.method.fitted import answer_confidence

Same = Callable[[str, str], bool]


@dataclass(frozen=True)
class Tally:
    best: int  # the heaviest branch with the winning answer
    lead: float
    second: float
    total: float
    groups: Sequence[Sequence[int]] = ()  # the branches that voted, by answer, the winner's first

    @property
    def share(self) -> float:
        return self.lead / self.total if self.total else 0.0


def tally(branches: Sequence[Branch], same: Same) -> Tally:
    """Only finished branches with an answer vote. With no voter the first branch with an answer stands, at share 0."""
    groups: dict[str, list[int]] = {}
    for index, branch in enumerate(branches):
        if branch.status == "finished" and (answer := branch.answer) is not None:
            known = answer if answer in groups else next((key for key in groups if same(key, answer)), answer)
            groups.setdefault(known, []).append(index)
    if not groups:
        return Tally(next((index for index, branch in enumerate(branches) if branch.answer is not None), 0), 0, 0, 0)

    def weight(group: list[int]) -> float:
        return sum(branches[index].weight for index in group)

    winner, *others = sorted(groups.values(), key=weight, reverse=True)
    best = max(winner, key=lambda index: branches[index].weight)
    second = weight(others[0]) if others else 0
    return Tally(best, weight(winner), second, sum(map(weight, groups.values())), [winner, *others])


def fitted_confidence(branches: Sequence[Branch], vote: Tally) -> float:
    """Of the winning answer. Drawing the very same solution again adds no evidence."""

    def confidences(groups: Sequence[Sequence[int]]) -> list[float]:
        voters = (branches[index] for group in groups for index in group)
        return list({text_of(branch.steps): branch.confidence for branch in voters}.values())

    return answer_confidence(confidences(vote.groups[:1]), confidences(vote.groups[1:]))


def chance_that_leader_is_ahead(lead: int, second: int) -> float:
    """P(p > 1/2) for p ~ Beta(lead + 1, second + 1): the stopping rule of adaptive consistency."""
    draws = lead + second + 1
    return float(sum(comb(draws, count) for count in range(lead + 1)) / 2**draws)
