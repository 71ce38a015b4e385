"""Packs pairs as trees in one sequence, so that a prefix that they share is computed once."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from caspo.core.records import Pair
from caspo.method.prefixes import common_length

CHOSEN, REJECTED, TAIL = range(3)  # the parts of a pair that are scored
PARTS = 3
BESIDE_A_LONG_PAIR = 1.25  # the room in a micro-batch, in lengths of a pair that is over the limit by itself


class Target(NamedTuple):
    read: int  # the token whose logits predict it
    token: int
    owner: int


@dataclass(frozen=True)
class Pack:
    """A forest in depth-first order: token q may see token k if k <= q < ends[k]."""

    pairs: list[int]  # indexes of the pairs in it
    tokens: list[int]
    positions: list[int]
    ends: list[int]
    reads: list[int]  # the tokens whose logits the loss needs
    # One entry for each completion token: which of `reads` predicts it, its id, and whose it is
    # (PARTS * i for the pack's pair i, plus CHOSEN, REJECTED or TAIL).
    target_reads: list[int]
    target_ids: list[int]
    target_owners: list[int]


# Keeps a rank in step with the others when a batch has too few problems to go round.
EMPTY_PACK = Pack([], [0], [0], [1], [0], [], [], [])


def _inputs(pair: Pair) -> list[list[int]]:
    """A completion's last token predicts nothing, so it is not fed in."""
    return [(pair.prefix_ids + completion)[:-1] for completion in (pair.chosen_ids + pair.tail_ids, pair.rejected_ids)]


def sides(pair: Pair, place: int) -> list[tuple[list[int], list[Target]]]:
    """The chosen and the rejected side of a pack's pair number `place`: the tokens fed in, and their targets."""
    scored = [[(CHOSEN, pair.chosen_ids), (TAIL, pair.tail_ids)], [(REJECTED, pair.rejected_ids)]]
    result = []
    for row, parts in zip(_inputs(pair), scored, strict=True):
        wanted = [(token, PARTS * place + part) for part, ids in parts for token in ids]
        result.append((row, [Target(read, *each) for read, each in enumerate(wanted, len(pair.prefix_ids) - 1)]))
    return result


def with_targets(
    indexes: list[int],
    tokens: list[int],
    positions: list[int],
    ends: list[int],
    targets: Sequence[tuple[int, int, int]],
) -> Pack:
    nodes, target_ids, owners = map(list, zip(*targets, strict=True))
    reads = {node: place for place, node in enumerate(sorted(set(nodes)))}
    return Pack(indexes, tokens, positions, ends, list(reads), [reads[node] for node in nodes], target_ids, owners)


def pack(pairs: Sequence[Pair], indexes: list[int]) -> Pack:
    if not indexes:
        return EMPTY_PACK
    rows = [side for place, index in enumerate(indexes) for side in sides(pairs[index], place)]
    tokens: list[int] = []
    positions: list[int] = []
    ends: list[int] = []
    path: list[int] = []  # the nodes of the previous row
    previous: list[int] = []
    targets = []
    for row, own in [*sorted(rows, key=lambda side: side[0]), ([], [])]:  # the empty row closes the last path
        shared = common_length(previous, row)
        for node in path[shared:]:
            ends[node] = len(tokens)
        path[shared:] = range(len(tokens), len(tokens) + len(row) - shared)
        tokens += row[shared:]
        positions += range(shared, len(row))
        ends += [0] * (len(row) - shared)
        targets += [(path[read], token, owner) for read, token, owner in own]
        previous = row
    return with_targets(indexes, tokens, positions, ends, targets)


def tree_size(pairs: Sequence[Pair], indexes: list[int]) -> int:
    rows = sorted(row for index in indexes for row in _inputs(pairs[index]))
    return sum(len(row) - common_length(before, row) for before, row in zip([[], *rows], rows, strict=False))


def plan_batches(pairs: Sequence[Pair], batch_size: int, seed: int) -> list[list[int]]:
    """One epoch. Problems are shuffled and their pairs stay together; batches differ in size by one at most."""
    problems: dict[str, list[int]] = {}
    for index, pair in enumerate(pairs):
        problems.setdefault(pair.problem_id, []).append(index)
    order = [index for group in random.Random(seed).sample(list(problems.values()), len(problems)) for index in group]
    count = -(-len(order) // batch_size)
    return [order[len(order) * number // count : len(order) * (number + 1) // count] for number in range(count)]


def _trees(pairs: Sequence[Pair], indexes: list[int], limit: int) -> list[tuple[int, list[int]]]:
    size = tree_size(pairs, indexes)
    if size <= limit or len(indexes) == 1:
        return [(size, indexes)]
    half = len(indexes) // 2
    return _trees(pairs, indexes[:half], limit) + _trees(pairs, indexes[half:], limit)


def room_for(pairs: Sequence[Pair], batch: list[int], limit: int) -> int:
    """Pairs along one long solution must still share a tree, or each would have its whole prefix computed again."""
    largest = max(tree_size(pairs, [index]) for index in batch)
    return limit if largest <= limit else int(BESIDE_A_LONG_PAIR * largest)


def deal(groups: list[list[int]], ranks: int) -> list[list[list[int]]]:
    """Ranks wait for each other after every micro-batch, so give these in order of size: neighbours run together."""
    return [groups[rank::ranks] for rank in range(ranks)]


def micro_batches(pairs: Sequence[Pair], batch: list[int], limit: int, ranks: int) -> list[list[list[int]]]:
    """For each rank, the same number of groups of pairs, balanced by tokens. Only a lone pair may exceed `limit`."""
    problems = groupby(batch, key=lambda index: pairs[index].problem_id)
    trees = sorted((tree for _, group in problems for tree in _trees(pairs, list(group), limit)), reverse=True)
    each = -(-sum(min(size, limit) for size, _ in trees) // (limit * ranks))
    while True:
        loads, groups = [0] * (each * ranks), [list[int]() for _ in range(each * ranks)]
        for size, indexes in trees:
            lightest = loads.index(min(loads))
            if loads[lightest] and loads[lightest] + size > limit:
                break
            loads[lightest] += size
            groups[lightest] += indexes
        else:
            return deal([group for _, group in sorted(zip(loads, groups, strict=True), reverse=True)], ranks)
        each += 1
