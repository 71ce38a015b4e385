"""A run's log files: one in logs/ for each process that has worked on it, which ends with how that went."""

import logging
import re
import secrets
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from caspo.core.errors import CaspoError
from caspo.core.progress import listening, note
from caspo.runs.ownership import check_own_files
from caspo.runs.run import Run
from caspo.store.backend import Backend

FOLDER = "logs"
_OURS = re.compile(rf"{FOLDER}/\d{{8}}-\d{{6}}-[a-z]+-[0-9a-f]{{6}}\.log")
_ENDING = re.compile(r"^\S+ Ended: (done|interrupted|failed)\.? ?(.*)\n\Z", re.MULTILINE)


class _IntoTheLog(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


@contextmanager
def _with_warnings() -> Iterator[None]:
    """Python prints a warning itself only while no handler is set, so that handler is then set as well."""
    logger = logging.getLogger("caspo")
    handlers: list[logging.Handler] = []
    if not any(isinstance(each, _IntoTheLog) for each in logger.handlers):
        usual = [logging.lastResort] if logging.lastResort and not logger.hasHandlers() else []
        handlers = [_IntoTheLog(), *usual]
    for handler in handlers:
        logger.addHandler(handler)
    try:
        yield
    finally:
        for handler in handlers:
            logger.removeHandler(handler)


@contextmanager
def logged(run: Run, work: str) -> Iterator[None]:
    """`work` is one word, for the file's name."""
    check_own_files(run)  # a folder that is refused is left as it was
    key = f"{FOLDER}/{datetime.now(UTC):%Y%m%d-%H%M%S}-{work}-{secrets.token_hex(3)}.log"
    with run.store.backend.journal(key) as add:

        def write(message: str) -> None:
            add(f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ} {message}\n".encode(errors="backslashreplace"))

        with listening(write), _with_warnings():
            write(f"Started: {run.recipe.name}, with {run.recipe.model}")
            try:
                yield
            except Exception as error:
                if not isinstance(error, CaspoError):
                    write(traceback.format_exc().rstrip())
                write(f"Ended: failed. {' '.join(str(error).split()) or type(error).__name__}")
                raise
            except BaseException:
                write("Ended: interrupted.")
                raise
            write("Ended: done.")


def _ending(backend: Backend, key: str) -> re.Match[str] | None:
    return _ENDING.search((backend.read(key) or b"").decode(errors="replace"))


def is_running(backend: Backend) -> bool:
    logs = backend.details(FOLDER).items()
    return any(_OURS.fullmatch(key) and backend.is_open(key, each) and not _ending(backend, key) for key, each in logs)


def last_failure(backend: Backend) -> str | None:
    """Its cause, if the log that was written last ends in one."""
    logs = [(each.modified, key) for key, each in backend.details(FOLDER).items() if _OURS.fullmatch(key)]
    ending = _ending(backend, max(logs)[1]) if logs else None
    return ending[2] if ending and ending[1] == "failed" else None
