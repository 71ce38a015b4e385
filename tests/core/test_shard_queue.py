import asyncio
import io
import random
import time
from functools import partial

import pytest
from rich.console import Console

from caspo.core import progress
from caspo.core.errors import CaspoError
from caspo.core.progress import map_concurrently
from caspo.recipe.engine import EngineSettings
from caspo.stages.shard_queue import HELD_BATCHES, shard_queue

LIMIT = 8
SERVER, EMBEDDED = (EngineSettings(kind=kind, max_in_flight=LIMIT) for kind in ("sglang", "transformers"))


class Stage:
    """Each problem is a number of ticks, which a clock deals out as an engine would tokens."""

    def __init__(self, shards):
        self.shards, self.written, self.seconds = shards, {}, []
        self.held, self.begun, self.waiting, self.ticks = set(), [], [], []

    async def solve(self, number, ticks):
        self.begun.append(number)
        for _ in range(ticks):
            self.waiting.append(asyncio.Event())
            await self.waiting[-1].wait()
        if not ticks:
            raise CaspoError("no ticks") from KeyError()
        return ticks

    async def write(self, queue, number):
        self.held.add(number)
        work = partial(self.solve, number)
        self.written[number] = await map_concurrently(work, self.shards[number], LIMIT, f"shard-{number}")
        self.seconds.append(queue.seconds)
        self.held.remove(number)

    async def clock(self):
        while True:
            for _ in range(20):
                await asyncio.sleep(0)
            batch, self.waiting = self.waiting, []
            self.ticks.append((len(batch), [len(self.shards[number]) for number in self.held]))
            for each in batch:
                each.set()

    def run(self, engine):
        async def stage():
            clock = asyncio.create_task(self.clock())
            async with shard_queue(engine) as queue:
                for number, shard in enumerate(self.shards):
                    await queue.add(len(shard), partial(self.write, queue, number))
            clock.cancel()

        asyncio.run(stage())
        return self


@pytest.mark.parametrize("seed", range(12))
def test_shards_share_one_bound_begin_in_order_and_few_are_held(seed):
    chance = random.Random(seed)
    sizes = chance.choices([0, 1, 3, 10, 50], k=12)
    shards = [[chance.randint(1, 6) for _ in range(size)] for size in sizes]
    stage = Stage(shards).run(SERVER)
    assert stage.written == dict(enumerate(shards)) and stage.begun == sorted(stage.begun)
    for batch, held in stage.ticks:
        assert batch <= LIMIT and (len(held) <= 2 or sum(held) - max(held) < HELD_BATCHES * LIMIT)


@pytest.mark.parametrize("size", [2, 50])
def test_a_server_is_kept_full_until_the_last_problem_has_begun(size):
    chance = random.Random(0)
    stage = Stage([[chance.randint(1, 6) for _ in range(size)] for _ in range(20)]).run(SERVER)
    assert {batch for batch, _ in stage.ticks[:-6]} == {LIMIT}


def test_on_an_engine_that_repeats_exactly_each_shard_has_its_batches_to_itself():
    assert {len(held) for _, held in Stage([[2, 3]] * 4).run(EMBEDDED).ticks} == {1}


def test_a_shard_is_written_when_it_is_done_and_the_times_add_up():
    started = time.monotonic()
    stage = Stage([[90], [2], [40]]).run(SERVER)
    assert list(stage.written) == [1, 2, 0]
    assert 0 < sum(stage.seconds) <= time.monotonic() - started


def test_a_failure_is_raised_as_itself_stops_the_rest_and_keeps_what_is_written():
    stage = Stage([[1] * 8, [5] * 8 + [0], [50] * 20])
    with pytest.raises(CaspoError, match="no ticks") as caught:
        stage.run(SERVER)
    assert isinstance(caught.value.__cause__, KeyError)
    assert 0 in stage.written and 2 not in stage.written and len(stage.ticks) < 20


def test_work_that_fans_out_within_a_problem_does_not_wait_for_its_own_place():
    async def fan_out(_):
        return await map_concurrently(partial(asyncio.sleep, 0), range(3), LIMIT, "")

    async def stage():
        async with shard_queue(SERVER), asyncio.timeout(10):
            return await map_concurrently(fan_out, range(2 * LIMIT), LIMIT, "")

    assert asyncio.run(stage()) == [[0, 1, 2]] * 2 * LIMIT


@pytest.mark.parametrize("terminal", [False, True])
def test_each_of_overlapping_shards_leaves_a_line(monkeypatch, terminal):
    console = Console(file=io.StringIO(), force_terminal=terminal, highlight=False)
    monkeypatch.setattr(progress, "console", console)
    Stage([[9], [2, 2], [4]]).run(SERVER)
    assert all(line in console.file.getvalue() for line in ("shard-0: 1/1 in", "shard-1: 2/2 in", "shard-2: 1/1 in"))
