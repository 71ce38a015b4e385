"""Packs pairs as padded rows, for the general path. Padding comes last, where no causal model can see it."""

from collections.abc import Iterator, Sequence

from caspo.core.records import Pair
from caspo.training.packing import EMPTY_PACK, Pack, Target, deal, sides, with_targets

Piece = tuple[list[int], list[Target]]  # a row's tokens, and the targets that are read from it


def _pieces(pairs: Sequence[Pair], indexes: list[int], switch: int | None) -> Iterator[Piece]:
    """Under LongRoPE, what was sampled while a sequence was short is read from a short row."""
    for place, index in enumerate(indexes):
        for row, targets in sides(pairs[index], place):
            if switch and len(row) > switch:
                yield row[:switch], [each for each in targets if each.read < switch]
                targets = [each for each in targets if each.read >= switch]
            yield row, targets


def _rows(pairs: Sequence[Pair], indexes: list[int], switch: int | None) -> list[Piece]:
    """A row that begins another is read from that one."""

    def is_long(row: list[int]) -> bool:
        return bool(switch and len(row) > switch)

    pieces = [(row, targets) for row, targets in _pieces(pairs, indexes, switch) if targets]
    rows: list[Piece] = []
    for row, targets in sorted(pieces, key=lambda piece: (is_long(piece[0]), piece[0]), reverse=True):
        if rows and is_long(rows[-1][0]) == is_long(row) and rows[-1][0][: len(row)] == row:
            rows[-1][1].extend(targets)
        else:
            rows.append((row, targets))
    return rows


def pack_rows(pairs: Sequence[Pair], indexes: list[int], switch: int | None) -> Pack:
    """`switch` is the model's `rope_switch`. Padding has the position of its row's last token."""
    if not (rows := _rows(pairs, indexes, switch)):
        return EMPTY_PACK
    width = max(len(row) for row, _ in rows)
    tokens: list[int] = []
    positions: list[int] = []
    ends: list[int] = []
    targets: list[Target] = []
    for row, own in rows:
        targets += [each._replace(read=len(tokens) + each.read) for each in own]
        tokens += row + row[-1:] * (width - len(row))
        positions += [min(place, len(row) - 1) for place in range(width)]
        ends += [len(tokens)] * width
    return with_targets(indexes, tokens, positions, ends, targets)


def row_batches(
    pairs: Sequence[Pair], batch: list[int], limit: int, ranks: int, switch: int | None
) -> list[list[list[int]]]:
    """As `micro_batches`, counting the padding. Pairs of similar length go together."""
    lengths = {index: [len(row) for row, _ in _rows(pairs, [index], switch)] for index in batch}
    rows_each = -(-sum(map(len, lengths.values())) // ranks)  # so that no rank is left idle for nothing
    groups: list[list[int]] = []
    rows = width = 0
    for index in sorted(batch, key=lambda index: max(lengths[index]), reverse=True):
        if not groups or (rows + len(lengths[index])) * width > limit or rows >= rows_each:
            groups.append([])
            rows, width = 0, max(lengths[index])
        groups[-1].append(index)
        rows += len(lengths[index])
    return deal(groups + [[] for _ in range(-len(groups) % ranks)], ranks)
