"""Runs a function on this node's ranks, which torchrun starts."""

import json
import logging
import os
import pickle
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from caspo.core.errors import CaspoError, CrashError, require_package
from caspo.recipe.schema import TrainSettings
from caspo.training.endings import RESUME, TERMINATED, deferring_sigterm, explaining_a_full_gpu
from caspo.training.nodes import POLL_SECONDS, SILENCE, Meeting, Node, this_node
from caspo.training.worker import Mailbox

Failures = dict[int, Any]  # rank -> torchrun's ProcessFailure
MOMENT_SECONDS = 5  # endings that lie closer together than this belong to one event


def on_ranks(
    settings: TrainSettings,
    function: Callable[..., None],
    *arguments: Any,
    finished: Callable[[], bool] = lambda: False,
) -> None:
    """Without DeepSpeed, the one rank is this process. After SIGTERM, the ranks get as long as they need to save.

    A node that is waiting for the others returns if the work turns out to be `finished`.
    """
    with deferring_sigterm() as stop:
        if not settings.sharded:
            from caspo.models.devices import release_memory

            with explaining_a_full_gpu():
                function(*arguments)
            release_memory()
            return
        require_package("deepspeed", extra="deepspeed")
        meeting = Meeting(this_node(settings))
        if meeting.wait_for_all(stop, finished):
            with tempfile.TemporaryDirectory() as folder, _without_torchruns_log():
                mailbox = Mailbox(Path(folder))
                mailbox.environment.write_text(json.dumps(_environment(settings, meeting.node)))
                mailbox.call.write_bytes(pickle.dumps((settings, function, arguments)))
                _supervise(settings, meeting, mailbox, stop)


def _environment(settings: TrainSettings, node: Node) -> dict[str, str]:
    defaults = {"OMP_NUM_THREADS": str(max((os.cpu_count() or 1) * settings.nodes // settings.ranks, 1))}
    if sys.platform == "linux" and node.on_loopback:
        defaults |= {"GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo"}
    chosen = {key: os.environ.get(key, value) for key, value in defaults.items()}
    return chosen | ({"DS_ACCELERATOR": "cpu"} if settings.device == "cpu" else {})


@contextmanager
def _without_torchruns_log() -> Iterator[None]:
    """It reports each rank that ends, where one message with the first cause says more."""
    logger, nowhere = logging.getLogger("torch.distributed.elastic"), logging.NullHandler()
    logger.addHandler(nowhere)
    propagated, logger.propagate = logger.propagate, False
    try:
        yield
    finally:
        logger.propagate = propagated
        logger.removeHandler(nowhere)


def _start_torchrun(settings: TrainSettings, meeting: Meeting, mailbox: Mailbox) -> Future[Failures]:
    """On a thread, where it takes over no signal. Its answer to SIGTERM is to kill the ranks after 30 seconds."""
    from torch.distributed.elastic.multiprocessing import DefaultLogsSpecs
    from torch.distributed.elastic.multiprocessing.errors import ChildFailedError
    from torch.distributed.launcher.api import LaunchConfig, elastic_launch

    config = LaunchConfig(
        min_nodes=settings.nodes,
        max_nodes=settings.nodes,
        nproc_per_node=settings.ranks // settings.nodes,
        run_id="caspo",
        rdzv_backend="static",
        rdzv_endpoint=meeting.endpoint,
        rdzv_configs={"rank": meeting.node.number, "timeout": int(SILENCE.total_seconds())},
        max_restarts=0,
        logs_specs=DefaultLogsSpecs(str(mailbox.folder)),
    )
    ending = Future[Failures]()

    def torchrun() -> None:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])  # each rank inherits this, until it has a handler
        try:
            elastic_launch(config, sys.executable)("-m", "caspo.training.worker", str(mailbox.folder), str(os.getpid()))
            ending.set_result({})
        except ChildFailedError as error:
            ending.set_result(error.failures)
        except Exception as error:
            ending.set_exception(CrashError(f"torchrun could not run the ranks ({error}). {RESUME}"))

    threading.Thread(target=torchrun, daemon=True).start()
    return ending


def _supervise(settings: TrainSettings, meeting: Meeting, mailbox: Mailbox, stop: threading.Event) -> None:
    ending, lost = _start_torchrun(settings, meeting, mailbox), None
    try:
        while not (ending.done() or mailbox.error.exists() or (lost := meeting.lost_node())):
            if stop.is_set():
                mailbox.stop.touch()
            wait([ending], POLL_SECONDS)
        if lost:  # the other node may merely have finished first, or have met a fault that these ranks will meet too
            wait([ending], MOMENT_SECONDS)
    finally:
        mailbox.abort.touch()
        wait([ending], SILENCE.total_seconds())
    if not ending.done():  # it is still waiting for a node, or for a rank that not even SIGKILL ends
        raise mailbox.first_error() or lost or CrashError(f"The ranks did not end. {RESUME}")
    if failures := ending.result():
        raise _killed(failures) or mailbox.first_error() or lost or _exited(failures)
    if mailbox.stopped.exists():
        raise SystemExit(TERMINATED)


def _killed(failures: Failures) -> CaspoError | None:
    """A signal comes before an error, since the other ranks then fail only for having lost their peer.

    A later signal is torchrun's own, to a rank that did not end.
    """
    first = min(each.timestamp for each in failures.values())
    for number, each in failures.items():
        if each.exitcode < 0 and each.timestamp < first + MOMENT_SECONDS:
            sent = -each.exitcode
            cause = ", which usually means that the machine ran out of memory" if sent == signal.SIGKILL else ""
            name = signal.strsignal(sent)
            return CrashError(f"Training rank {number} was ended by signal {sent} ({name}){cause}. {RESUME}")
    return None


def _exited(failures: Failures) -> CaspoError:
    number, first = next(iter(failures.items()))
    return CrashError(f"Training rank {number} exited with status {first.exitcode}. {RESUME}")
