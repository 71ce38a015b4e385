"""Bounds how many items are worked on at once, also where several callers feed one engine."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar


class Lane:
    def __init__(self, limit: int) -> None:
        self.places = asyncio.Semaphore(limit)
        self.turn = asyncio.Lock()  # held by a caller until all its items have had a place, so the first ends first


_shared: ContextVar[dict[int, Lane] | None] = ContextVar("shared lanes", default=None)


def lane_for(limit: int) -> Lane:
    lanes = _shared.get()
    return Lane(limit) if lanes is None else lanes.setdefault(limit, Lane(limit))


@contextmanager
def sharing_lanes() -> Iterator[None]:
    """Within the block, callers that ask for the same limit share it."""
    token = _shared.set({})
    try:
        yield
    finally:
        _shared.reset(token)


def stop_sharing_lanes() -> None:
    """For the rest of this task. One that holds a place would otherwise wait for that very place."""
    _shared.set(None)


@asynccontextmanager
async def task_group() -> AsyncIterator[asyncio.TaskGroup]:
    """A failure cancels the other tasks, and is then raised as itself, not in a group."""
    try:
        async with asyncio.TaskGroup() as group:
            yield group
    except BaseExceptionGroup as failures:
        first = failures.exceptions[0]
    else:
        return
    raise first
