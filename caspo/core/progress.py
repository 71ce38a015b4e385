"""Progress on standard error: a bar on a terminal, and a line now and then in a log."""

import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from contextvars import ContextVar
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

from caspo.core.lanes import lane_for, stop_sharing_lanes, task_group

LOG_EVERY_SECONDS = 30
console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
_listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)
_quiet: ContextVar[bool] = ContextVar("quiet", default=False)
_display: ContextVar[Progress | None] = ContextVar("display", default=None)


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
    if not _quiet.get():
        console.print(message)
        note(message)


@contextmanager
def quietly(quiet: bool) -> Iterator[None]:
    """For work that is repeated, and would say the same each time. Warnings are still logged."""
    token = _quiet.set(quiet)
    try:
        yield
    finally:
        _quiet.reset(token)


def _new_bar() -> Progress:
    columns = [TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()]
    return Progress(
        *columns,
        TimeElapsedColumn(),
        TimeRemainingColumn(),
        console=console,
        disable=not console.is_terminal,
        redirect_stdout=False,
        speed_estimate_period=600,
    )


@contextmanager
def one_display() -> Iterator[None]:
    """For pieces of work that overlap. Each has a row while it lasts, and leaves a line."""
    bar = _new_bar()
    token = _display.set(bar)
    try:
        yield
    finally:
        bar.stop()
        _display.reset(token)


@contextmanager
def progress(title: str, total: int, quiet: bool = False) -> Iterator[Callable[[], None]]:
    """Yields a function to call after each unit of work."""
    display = _display.get()
    bar = display or _new_bar()
    task = bar.add_task(title, total=total, visible=not quiet)
    if display:
        display.start()  # only now, as a download shows a bar of its own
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
            tell = say if bar.disable or (display and done == total) else note
            tell(f"{title}: {done}/{total} in {timedelta(seconds=round(spent))}{estimate}")

    with bar if console.is_terminal and not (quiet or display) else nullcontext():
        yield advance
    bar.remove_task(task)


async def map_concurrently[Item, Result](
    work: Callable[[Item], Awaitable[Result]], items: Sequence[Item], limit: int, title: str
) -> list[Result]:
    """Results in order. A new item starts as soon as any ends, which keeps an engine's batch full.

    Under `sharing_lanes`, the items queue behind those of earlier calls, and `limit` holds for all of them together.
    """
    results: dict[int, Result] = {}
    lane = lane_for(limit)

    async def work_on(index: int, item: Item, advance: Callable[[], None]) -> None:
        stop_sharing_lanes()
        results[index] = await work(item)
        advance()

    with ExitStack() as showing:
        async with task_group() as group, lane.turn:  # after one failure, the others must not keep the engine busy
            advance = showing.enter_context(progress(title, len(items), quiet=not title))
            for index, item in enumerate(items):
                await lane.places.acquire()
                group.create_task(work_on(index, item, advance)).add_done_callback(lambda _: lane.places.release())
    return [results[index] for index in range(len(items))]
