"""Runs coroutines and handles signals from anywhere: a script, a notebook's running loop, or another thread."""

import asyncio
import signal
import threading
from collections.abc import Callable, Coroutine, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any


@contextmanager
def handling(number: signal.Signals, handler: Callable[..., Any]) -> Iterator[None]:
    """Python gives signals to the main thread alone, so on another this does nothing."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(number, handler)
    try:
        yield
    finally:
        signal.signal(number, previous)


def _in_a_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def interruptible() -> AbstractContextManager[None]:
    """For a long call that blocks a loop. The loop's own answer to Ctrl-C would wait until that call had returned."""
    return handling(signal.SIGINT, signal.default_int_handler) if _in_a_loop() else nullcontext()


async def _cancel_the_rest() -> None:
    others = asyncio.all_tasks() - {asyncio.current_task()}
    for task in others:
        task.cancel()
    await asyncio.gather(*others, return_exceptions=True)


class LoopThread:
    """An event loop on a thread of its own, which any other thread can hand work to."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._closing = self._loop.create_future()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def _serve(self) -> None:
        while not self._closing.done():
            # These two leave the loop as well as their task, whose caller must still get them.
            with suppress(KeyboardInterrupt, SystemExit):
                self._loop.run_until_complete(self._closing)
        try:
            if last := self._closing.result():
                self._loop.run_until_complete(last())
        finally:
            self._loop.run_until_complete(_cancel_the_rest())
            self._loop.run_until_complete(self._loop.shutdown_asyncgens())
            self._loop.close()

    def run[Result](self, work: Coroutine[Any, Any, Result]) -> Result:
        """Ctrl-C cancels the work, and is raised once that has cleaned up."""
        ended = threading.Event()

        async def watched() -> Result:
            try:
                return await work
            finally:
                ended.set()

        with interruptible():
            future = asyncio.run_coroutine_threadsafe(watched(), self._loop)
            try:
                return future.result()
            except KeyboardInterrupt:
                future.cancel()
                ended.wait()
                raise

    def close(self, last: Callable[[], Coroutine[Any, Any, Any]] | None = None) -> None:
        """Runs `last`, cancels whatever is left, and waits for the thread, unless it is that thread which asks."""
        self._loop.call_soon_threadsafe(self._closing.set_result, last)
        if threading.current_thread() is not self._thread:
            self._thread.join()


def run_coroutine[Result](work: Coroutine[Any, Any, Result]) -> Result:
    """As `asyncio.run`, which cannot be called while a loop is running."""
    if not _in_a_loop():
        results: list[Result] = []

        async def keep_result() -> None:
            """As `asyncio.run` ends it takes the `repr` of its task, which for a result with tensors takes seconds."""
            results.append(await work)

        asyncio.run(keep_result())
        return results[0]
    loop = LoopThread()
    try:
        return loop.run(work)
    finally:
        loop.close()
