"""One rank, as torchrun starts it, and the folder through which it talks to the process that launched it."""

import json
import os
import pickle
import signal
import sys
import tempfile
import threading
import time
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import NoReturn

from caspo.core.errors import CaspoError, CrashError
from caspo.recipe.schema import TrainSettings
from caspo.training.endings import RESUME, TERMINATED, asked_to_stop, deferring_sigterm, explaining_a_full_gpu
from caspo.training.nodes import PATIENCE, POLL_SECONDS

SCRATCH_VARIABLE = "CASPO_NODE_SCRATCH"


class Mailbox:
    """The files that one node's ranks and their launcher share."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.environment, self.call = folder / "environment", folder / "call"  # what to run
        self.stop, self.abort = folder / "stop", folder / "abort"  # orders: save and end, or end at once
        self.stopped, self.error = folder / "stopped", folder / "error"  # how it went
        self.scratch = folder / "scratch"

    def report(self, error: CaspoError) -> None:
        """The first rank to fail has the true cause, so its error stands. A plugin's class may not unpickle."""
        kind = next(each for each in type(error).__mro__ if each.__module__.startswith("caspo."))
        own = self.folder / f"error-{os.getpid()}"
        own.write_bytes(pickle.dumps((kind, str(error))))
        with suppress(FileExistsError):
            self.error.hardlink_to(own)

    def first_error(self) -> CaspoError | None:
        if not self.error.exists():
            return None
        kind, message = pickle.loads(self.error.read_bytes())
        error: CaspoError = kind.__new__(kind, message)  # a subclass's __init__ may take other arguments
        return error


@contextmanager
def node_scratch() -> Iterator[Path]:
    """An empty folder that this node's ranks share. Their launcher deletes it, since a rank may be ended at once."""
    given = os.environ.get(SCRATCH_VARIABLE)
    with nullcontext(given) if given else tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def _follow_orders(mailbox: Mailbox, launcher: int, stop: threading.Event) -> NoReturn:
    """torchrun gives each rank a session of its own, so nothing else ends it when the launcher is killed."""
    while os.getppid() == launcher and not mailbox.abort.exists():
        if mailbox.stop.exists():
            stop.set()
        time.sleep(POLL_SECONDS)
    os._exit(1)


def _join_group(settings: TrainSettings) -> None:
    import deepspeed
    import torch

    from caspo.training.ranks import rank_device

    device, here = rank_device(settings.device), settings.ranks // settings.nodes
    if device.type == "cuda":
        if (count := torch.cuda.device_count()) < here:
            raise CaspoError(
                f"train.ranks is {settings.ranks}, which puts {here} on this machine, but it has {count} GPUs. "
                "Lower it, or raise train.nodes."
            )
        torch.cuda.set_device(device)
    backend = "nccl" if device.type == "cuda" else "gloo"
    torch.distributed.init_process_group(backend, timeout=PATIENCE)
    # On a CPU it would compile this, which needs a compiler and leaves a lock that hangs later runs if it is killed.
    deepspeed.ops.__compatible_ops__["deepspeed_shm_comm"] = False
    deepspeed.init_distributed(backend)
    # DeepSpeed calls these by their old names, and torch would warn of it for each weight in each update.
    warnings.filterwarnings("ignore", r"`torch\.distributed\.\w+` is deprecated", FutureWarning)


def _work(mailbox: Mailbox) -> None:
    settings, function, arguments = pickle.loads(mailbox.call.read_bytes())

    import torch

    from caspo.training.ranks import gather

    with explaining_a_full_gpu():
        _join_group(settings)
        function(*arguments)
    if any(gather(asked_to_stop())):  # it came while the model was being saved
        raise SystemExit(TERMINATED)
    torch.distributed.destroy_process_group()


def _as_a_crash(error: BaseException) -> CrashError:
    who, place = f"Training rank {os.environ['RANK']}", traceback.extract_tb(error.__traceback__)[-1]
    what = f"{type(error).__name__}: {' '.join(str(error).split()).rstrip('.')}"
    torch = sys.modules.get("torch")
    # gloo's errors have no class of their own.
    if (torch and isinstance(error, torch.distributed.DistError)) or "gloo/transport" in what:
        return CrashError(f"{who} lost contact with another, whose node's log may say why ({what}). {RESUME}")
    return CrashError(f"{who} failed at {place.filename}:{place.lineno} with {what}. {RESUME}")


def _status_of_work(mailbox: Mailbox) -> int:
    """0 after SIGTERM too: torchrun answers any other status by killing the ranks that are still at work."""
    try:
        _work(mailbox)
    except BaseException as error:
        if isinstance(error, SystemExit) and error.code == TERMINATED:
            mailbox.stopped.touch()
            return 0
        mailbox.report(error if isinstance(error, CaspoError) else _as_a_crash(error))
        return 1
    return 0


def _be_a_rank(mailbox: Mailbox, launcher: int) -> NoReturn:
    """A rank ends without shutting the interpreter down, which would race with the process group's threads.

    DeepSpeed keeps references to the group, so its C++ threads outlive `destroy_process_group`. One that frees the
    last collective's tensors needs the GIL. Python ends a thread that asks for it during shutdown, and C++ answers
    that by aborting the process: "terminate called without an active exception".
    """
    os.dup2(2, 1)  # standard output is for results, and DeepSpeed prints to it
    os.environ.update(json.loads(mailbox.environment.read_text()) | {SCRATCH_VARIABLE: str(mailbox.scratch)})
    mailbox.scratch.mkdir(exist_ok=True)
    with deferring_sigterm() as stop:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
        threading.Thread(target=_follow_orders, args=[mailbox, launcher, stop], daemon=True).start()
        status = _status_of_work(mailbox)
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)


if __name__ == "__main__":
    _be_a_rank(Mailbox(Path(sys.argv[1])), int(sys.argv[2]))
