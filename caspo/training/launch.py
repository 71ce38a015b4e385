"""Runs a function on several ranks of this machine. Run as a module, this is one rank."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any, NoReturn

from caspo.core.errors import CaspoError, require_package
from caspo.core.running import handling
from caspo.recipe.schema import TrainSettings

TERMINATED = 128 + signal.SIGTERM
CRASHED, REFUSED = 1, 2  # a rank's status after an unforeseen error, and after a CaspoError
PATIENCE = timedelta(hours=2)  # the first rank uploads checkpoints while the others wait


def on_ranks(settings: TrainSettings, function: Callable[..., None], *arguments: Any) -> None:
    """Without DeepSpeed, the one rank is this process. SIGTERM is passed on, and the ranks get time to save."""
    if not settings.zero:
        from caspo.models.devices import release_memory

        function(*arguments)
        release_memory()
        return
    require_package("deepspeed", extra="deepspeed")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "call").write_bytes(pickle.dumps((settings, function, arguments)))
        ranks = [_start(folder, number, settings) for number in range(settings.ranks)]

        def pass_on(*_: Any) -> None:
            for rank in ranks:
                rank.terminate()

        try:
            with handling(signal.SIGTERM, pass_on):
                while None in (codes := [rank.poll() for rank in ranks]) and set(codes) <= {None, 0, TERMINATED}:
                    time.sleep(0.1)
        finally:
            for rank in ranks:
                rank.kill()
                rank.communicate()
        if REFUSED not in codes and {TERMINATED, -signal.SIGTERM} & set(codes):
            raise SystemExit(TERMINATED)
        if any(codes):
            raise CaspoError(_why_it_failed(codes, folder / "error"))


def _why_it_failed(codes: list[int | None], first_error: Path) -> str:
    """A signal comes before an error, since the other ranks then fail only for having lost their peer."""
    number, code = min(((number, code) for number, code in enumerate(codes) if code), key=lambda each: each[1])
    if code > 0 and first_error.exists():
        return first_error.read_text()
    ending = f"was ended by signal {-code} ({signal.strsignal(-code)})" if code < 0 else f"exited with status {code}"
    cause = ", which usually means that the machine ran out of memory" if code == -signal.SIGKILL else ""
    return f"Training rank {number} {ending}{cause}. Run again to resume from the last checkpoint."


def _start(folder: Path, number: int, settings: TrainSettings) -> subprocess.Popen[bytes]:
    places: dict[str, Any] = {
        "RANK": number,
        "LOCAL_RANK": number,
        "WORLD_SIZE": settings.ranks,
        "LOCAL_WORLD_SIZE": settings.ranks,
    }
    defaults: dict[str, Any] = {"OMP_NUM_THREADS": max((os.cpu_count() or 1) // settings.ranks, 1)}
    if sys.platform == "linux":
        defaults |= {"GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo"}
    if settings.device == "cpu":
        places |= {"DS_ACCELERATOR": "cpu"}
    environment = {key: str(value) for key, value in {**defaults, **os.environ, **places}.items()}
    command = [sys.executable, "-m", "caspo.training.launch", str(folder)]
    return subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=2)


def _end_with_the_parent() -> None:
    os.read(0, 1)  # returns when the parent's end of the pipe closes, even if it was killed
    os._exit(1)


def _join_group(folder: Path, settings: TrainSettings) -> None:
    """Through a file, so that no port is opened for it."""
    import deepspeed
    import torch

    from caspo.models.devices import pick_device

    number, cuda = int(os.environ["RANK"]), pick_device(settings.device).type == "cuda"
    if cuda:
        if (count := torch.cuda.device_count()) < settings.ranks:
            raise CaspoError(f"train.ranks is {settings.ranks}, but there are {count} GPUs here. Lower it.")
        torch.cuda.set_device(number)
    backend = "nccl" if cuda else "gloo"
    torch.distributed.init_process_group(backend, f"file://{folder}/group", PATIENCE, settings.ranks, number)
    # On a CPU it would compile this, which needs a compiler and leaves a lock that hangs later runs if it is killed.
    deepspeed.ops.__compatible_ops__["deepspeed_shm_comm"] = False
    deepspeed.init_distributed(backend)


def _report(folder: Path, message: str) -> None:
    """The first rank to fail has the true cause, so its message stands."""
    own = folder / f"message-{os.getpid()}"
    own.write_text(message)
    with suppress(FileExistsError):
        (folder / "error").hardlink_to(own)


def _work(folder: Path) -> int:
    """Returns the rank's status."""
    try:
        settings, function, arguments = pickle.loads((folder / "call").read_bytes())
        _join_group(folder, settings)
        function(*arguments)
        import torch

        torch.distributed.destroy_process_group()
    except SystemExit as end:
        return int(end.code or 0)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except CaspoError as error:
        _report(folder, str(error))
        return REFUSED
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        _report(
            folder,
            f"Training rank {os.environ['RANK']} failed at {place.filename}:{place.lineno} with "
            f"{type(error).__name__}: {' '.join(str(error).split()).rstrip('.')}. "
            "Mend that, and run again to resume from the last checkpoint.",
        )
        return CRASHED
    return 0


def _be_a_rank(folder: Path) -> NoReturn:
    """A rank ends without shutting the interpreter down, which would race with the process group's threads.

    DeepSpeed keeps references to the group, so its C++ threads outlive `destroy_process_group`. One that frees the
    last collective's tensors needs the GIL. Python ends a thread that asks for it during shutdown, and C++ answers
    that by aborting the process: "terminate called without an active exception".
    """
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    status = _work(folder)
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    _be_a_rank(Path(sys.argv[1]))
