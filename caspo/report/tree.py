"""Lays a CaT search out as a tree: a row for each path, and a column for each step."""

from collections.abc import Iterator
from dataclasses import dataclass

from caspo.core.records import Attempt, Branch

WIDTH, LABEL_WIDTH, WIDEST_STEP = 1040, 250, 200
ROW, GAP, CHARACTER = 32, 16, 6.7


@dataclass(frozen=True)
class TreeRow:
    index: int
    branch: Branch
    y: int
    parent_y: int  # its own, for the first path


@dataclass(frozen=True)
class Tree:
    rows: list[TreeRow]
    column: float
    gap: float
    width: int = WIDTH

    @property
    def height(self) -> int:
        return ROW * len(self.rows)

    @property
    def characters(self) -> int:
        """How many fit in a step's box."""
        return int((self.column - self.gap - 10) / CHARACTER)

    def x(self, step: int) -> float:
        return round(self.gap + step * self.column, 1)


def draw_tree(attempt: Attempt) -> Tree:
    branches = attempt.branches

    def in_order(parent: int | None) -> Iterator[int]:
        """Later forks lie nearer to their parent, so no edge crosses a path."""
        children = (index for index, branch in enumerate(branches) if branch.parent == parent)
        for index in sorted(children, key=lambda index: -branches[index].fork_step):
            yield index
            yield from in_order(index)

    ys: dict[int | None, int] = {index: row * ROW + ROW // 2 for row, index in enumerate(in_order(None))}
    rows = [
        TreeRow(index, branches[index], y, ys.get(branches[index].parent, y))
        for index, y in ys.items()
        if index is not None
    ]
    column = min((WIDTH - LABEL_WIDTH) / max(1, *(len(branch.steps) for branch in branches)), WIDEST_STEP)
    return Tree(rows, column, min(GAP, column / 3))
