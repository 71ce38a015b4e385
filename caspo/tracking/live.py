"""Sends a round's training curves to MLflow while it trains, from a thread, so that training never waits for it.

They are the points that `sync` sends once the round is validated, and MLflow keeps one copy of each.
"""

import importlib
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from dataclasses import replace
from typing import Any

from caspo.core.progress import say
from caspo.runs.run import Run
from caspo.store.artifacts import Store
from caspo.store.mlflow.client import reason_of
from caspo.tracking.sync import ONE_AT_A_TIME, Link, sync
from caspo.tracking.tracked import curves

Log = list[dict[str, float]]
EVERY_SECONDS, AFTER_A_FAILURE_SECONDS, LAST_SEND_SECONDS = 5, 60, 5


class _Sender:
    def __init__(self, run: Run, round_: int) -> None:
        self._run, self._name = replace(run, store=Store(run.uri)), f"round-{round_}"
        self._log: Log = []
        self._sent = 0  # points
        self._opened: tuple[Link, Any] | None = None
        self._news, self._closed = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=copy_context().run, args=[self._keep_sending], daemon=True)
        self._thread.start()

    def watch(self, log: Log) -> None:
        self._log = log
        if log:
            self._news.set()

    def close(self) -> None:
        self._closed.set()
        self._news.set()
        self._thread.join(LAST_SEND_SECONDS)

    def _send(self) -> None:
        points = curves(list(self._log))
        if len(points) == self._sent:
            return
        with ONE_AT_A_TIME:
            if not self._opened:
                link = sync(self._run)
                self._opened = link, link.open_live(self._name, points)
            link, held = self._opened
            link.send_points(held, points[self._sent :])
        self._sent = len(points)

    def _keep_sending(self) -> None:
        has_failed = False
        while self._news.wait():
            self._news.clear()
            is_last = self._closed.is_set()
            try:
                self._send()
            except Exception as error:  # whatever goes wrong with tracking must not cost the run
                if not has_failed:
                    say(f"MLflow gets no live curves for now ({reason_of(error)}). Training goes on.")
                has_failed, self._opened, self._sent = True, None, 0
                if self._closed.wait(AFTER_A_FAILURE_SECONDS):
                    return
            if is_last:
                return
            if self._closed.wait(EVERY_SECONDS):
                self._news.set()


@contextmanager
def live_curves(run: Run, round_: int) -> Iterator[Callable[[Log], None] | None]:
    """Yields the function to give the log to after each update, or None if tracking is off."""
    if not run.recipe.tracking.enabled:
        yield None
        return
    with suppress(Exception):  # here, since two threads that import large libraries at once can block each other
        importlib.import_module("mlflow")
    sender = _Sender(run, round_)
    try:
        yield sender.watch
    finally:
        sender.close()
