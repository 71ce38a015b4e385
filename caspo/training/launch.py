"""Runs a function on several ranks of this machine. Run as a module, this is one rank."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import Any

from caspo.errors import CaspoError, require_package
from caspo.recipe.schema import TrainSettings

TERMINATED = 128 + signal.SIGTERM
PATIENCE = timedelta(hours=2)  # the first rank uploads checkpoints while the others wait


def on_ranks(settings: TrainSettings, function: Callable[..., None], *arguments: Any) -> None:
    """Without DeepSpeed, the one rank is this process. SIGTERM is passed on, and the ranks get time to save."""
    if not settings.zero:
        from caspo.devices import release_memory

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

        previous = signal.signal(signal.SIGTERM, pass_on)
        try:
            while None in (codes := {rank.poll() for rank in ranks}) and codes <= {None, 0, TERMINATED}:
                time.sleep(0.1)
        finally:
            signal.signal(signal.SIGTERM, previous)
            for rank in ranks:
                rank.kill()
                rank.communicate()
        if message := next(folder.glob("error-*"), None):
            raise CaspoError(message.read_text())
    if codes & {TERMINATED, -signal.SIGTERM}:
        raise SystemExit(TERMINATED)
    if codes != {0}:
        raise RuntimeError(
            f"A training rank failed with status {min(code for code in codes if code)}; its error is above."
        )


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

    from caspo.devices import pick_device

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


def _be_a_rank(folder: Path) -> None:
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    settings, function, arguments = pickle.loads((folder / "call").read_bytes())
    try:
        _join_group(folder, settings)
        function(*arguments)
    except CaspoError as error:
        (folder / f"message-{os.getpid()}").write_text(str(error))
        (folder / f"message-{os.getpid()}").rename(folder / f"error-{os.getpid()}")
        sys.exit(2)
    import torch

    torch.distributed.destroy_process_group()


if __name__ == "__main__":
    _be_a_rank(Path(sys.argv[1]))
