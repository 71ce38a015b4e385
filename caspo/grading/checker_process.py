"""A user's checker in a process of its own, which can be ended whatever it is doing. Run as a module, this is it."""

import faulthandler
import os
import signal
import socket
import subprocess
import sys
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from caspo.core.errors import CaspoError
from caspo.core.plugins import load_object
from caspo.core.records import Problem

LOADING_SECONDS = 300  # for its imports, which are not held against a response
_ORPHAN_SECONDS = 5  # after the time limit, a process whose parent was killed ends itself


class NoVerdictError(Exception):
    """The checker ran out of time, or its process died."""


class CheckerProcess:
    def __init__(self, reference: str, source: bytes) -> None:
        self.reference, self._source = reference, source
        self._running: tuple[subprocess.Popen[bytes], Connection] | None = None

    def ask(self, problem: Problem, response: str, seconds: float) -> bool:
        try:
            connection = self._running[1] if self._running else self._start()
            outcome = _exchange(connection, (problem, response), seconds)
        except BaseException:
            self.stop()  # its late reply must not be taken for the next one's
            raise
        if isinstance(outcome, str):
            raise CaspoError(
                f"The checker {self.reference} failed on problem {problem.id} ({problem.question!r:.80}), "
                f"given the response {response!r:.200}: {outcome}\n"
                "A checker must return True or False, whatever the response."
            )
        return bool(outcome)

    def _start(self) -> Connection:
        ours, theirs = socket.socketpair()
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=2,  # what it prints must not mix with a command's results
                pass_fds=[theirs.fileno()],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path)), "PYTHONUNBUFFERED": "1"},
                start_new_session=True,
            )
        connection = Connection(ours.detach())
        self._running = process, connection
        try:
            fault = _exchange(connection, (self.reference, self._source), LOADING_SECONDS)
        except NoVerdictError as cause:
            fault = f"The checker {self.reference} {cause} while it was being imported."
        if fault:
            raise CaspoError(fault)
        return connection

    def stop(self) -> None:
        """Also ends the programs that the checker started."""
        if self._running:
            (process, connection), self._running = self._running, None
            with suppress(ProcessLookupError, PermissionError):  # all have ended already
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            connection.close()


def _exchange(connection: Connection, request: Any, seconds: float) -> Any:
    try:
        connection.send((request, seconds))
        if not connection.poll(seconds):
            raise NoVerdictError(f"took more than {seconds:g} s")
        return connection.recv()
    except (EOFError, ConnectionError):
        raise NoVerdictError("crashed") from None


def _outcome(checker: Any, problem: Problem, response: str) -> bool | str:
    """The verdict, or what went wrong."""
    try:
        verdict = checker(problem, response)
    except BaseException as error:
        place = "".join(traceback.format_tb(error.__traceback__)[1:][-5:])
        return f"{type(error).__name__}: {error}\n{place}".rstrip()
    numpy = sys.modules.get("numpy")
    if isinstance(verdict, bool) or (numpy and isinstance(verdict, numpy.bool_)):
        return bool(verdict)
    return f"it returned {verdict!r:.80}."


def _receive(connection: Connection) -> Any:
    faulthandler.cancel_dump_traceback_later()
    request, seconds = connection.recv()
    faulthandler.dump_traceback_later(seconds + _ORPHAN_SECONDS, exit=True)
    return request


def _serve(connection: Connection) -> None:
    try:
        checker = load_object(*_receive(connection))
    except CaspoError as error:
        connection.send(str(error))
        return
    connection.send(None)
    while True:
        connection.send(_outcome(checker, *_receive(connection)))


if __name__ == "__main__":
    os.set_inheritable(int(sys.argv[1]), False)
    with suppress(EOFError, ConnectionError):  # the parent has ended
        _serve(Connection(int(sys.argv[1])))
