"""Progress on standard error: a bar on a terminal, and a line now and then in a log."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from datetime import timedelta
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

Item = TypeVar("Item")
Result = TypeVar("Result")
LOG_EVERY_SECONDS = 30
console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
_listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Callable[[str], None]) -> Iterator[None]:
    """The listener gets this thread's messages and those of its tasks, so two runs in one process do not mix."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def note(message: str) -> None:
    """For the run's log alone."""
    if listener := _listener.get():
        listener(message)


def say(message: str) -> None:
    console.print(message)
    note(message)


@contextmanager
def progress(title: str, total: int, quiet: bool = False) -> Iterator[Callable[[], None]]:
    """Yields a function to call after each unit of work."""
    columns = [TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()]
    bar = Progress(
        *columns,
        TimeElapsedColumn(),
        TimeRemainingColumn(),
        console=console,
        disable=not console.is_terminal,
        redirect_stdout=False,
        speed_estimate_period=600,
    )
    task = bar.add_task(title, total=total)
    started = logged = time.monotonic()
    done = 0

    def advance() -> None:
        nonlocal done, logged
        done += 1
        bar.advance(task)
        now = time.monotonic()
        if not quiet and (done == total or now - logged > LOG_EVERY_SECONDS):
            logged, spent = now, now - started
            telling = total / 10 <= done < total  # a batch's first results come after most of its work
            left = timedelta(seconds=round(spent / done * (total - done)))
            estimate = f", ETA {left}" if telling else ""
            tell = say if bar.disable else note
            tell(f"{title}: {done}/{total} in {timedelta(seconds=round(spent))}{estimate}")

    with bar if console.is_terminal and not quiet else nullcontext():
        yield advance


async def map_concurrently(
    work: Callable[[Item], Awaitable[Result]], items: Sequence[Item], limit: int, title: str
) -> list[Result]:
    """Results in order. A new item starts as soon as any ends, which keeps an engine's batch full."""
    results: dict[int, Result] = {}
    queue = iter(enumerate(items))
    with progress(title, len(items), quiet=not title) as advance:

        async def worker() -> None:
            for index, item in queue:
                results[index] = await work(item)
                advance()

        workers = [asyncio.create_task(worker()) for _ in range(min(limit, len(items)))]
        try:
            await asyncio.gather(*workers)
        finally:
            for each in workers:  # after one failure, the others must not keep the engine busy
                each.cancel()
    return [results[index] for index in range(len(items))]
