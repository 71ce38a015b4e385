"""Feeds all of a process's shards to an engine as one queue of problems, so that its batch never runs dry."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, nullcontext

from caspo.core.lanes import sharing_lanes, task_group
from caspo.core.progress import one_display
from caspo.engines.factory import repeats_exactly
from caspo.recipe.engine import EngineSettings

Work = Callable[[], Awaitable[None]]
HELD_BATCHES = 4  # small shards are begun until they hold this many times the problems that fill the engine


class ShardQueue:
    """It holds two shards in memory, or more if together they have fewer problems than `room`."""

    def __init__(self, group: asyncio.TaskGroup, room: int | None) -> None:
        self._group, self._room = group, room
        self._sizes: dict[asyncio.Task[None], int] = {}  # of the shards that are under way
        self._last_done = time.monotonic()

    @property
    def seconds(self) -> float:
        """What to record for a shard: the time since the last was done. Overlapping ones then add up to the stage's."""
        return time.monotonic() - self._last_done

    async def add(self, size: int, work: Work) -> None:
        """`work` solves a shard of `size` problems and writes it. This returns when there is room for another."""
        if self._room is None:
            await self._do(work)
            return
        task = self._group.create_task(self._do(work))
        self._sizes[task] = size
        task.add_done_callback(self._sizes.pop)
        while len(self._sizes) >= 2 and sum(self._sizes.values()) >= self._room:
            await asyncio.wait(self._sizes, return_when=asyncio.FIRST_COMPLETED)

    async def _do(self, work: Work) -> None:
        await work()
        self._last_done = time.monotonic()


@asynccontextmanager
async def shard_queue(*engines: EngineSettings, overlap: bool = True) -> AsyncIterator[ShardQueue]:
    """On an engine that repeats exactly, each shard runs alone.

    A batch's company changes its rounding, and a resumed run must write the same files without the finished shards.
    """
    overlap = overlap and bool(engines) and not any(map(repeats_exactly, engines))
    room = HELD_BATCHES * max(engine.capacity for engine in engines) if overlap else None
    with sharing_lanes(), one_display() if overlap else nullcontext():
        async with task_group() as group:
            yield ShardQueue(group, room)
