"""How training ends early: on SIGTERM, once it has saved, or for lack of GPU memory."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from caspo.core.errors import CaspoError
from caspo.core.running import handling

TERMINATED = 128 + signal.SIGTERM
RESUME = "Run again to resume from the last checkpoint."
_stop: ContextVar[threading.Event | None] = ContextVar("stop", default=None)


@contextmanager
def deferring_sigterm() -> Iterator[threading.Event]:
    """SIGTERM only sets the event, and takes effect when the block is over. Nested blocks share the outermost's."""
    if stop := _stop.get():
        yield stop
        return
    asked = threading.Event()
    token = _stop.set(asked)
    try:
        with handling(signal.SIGTERM, lambda *_: asked.set()):
            yield asked
    finally:
        _stop.reset(token)
    if asked.is_set():
        raise SystemExit(TERMINATED)


def asked_to_stop() -> bool:
    stop = _stop.get()
    return stop is not None and stop.is_set()


@contextmanager
def explaining_a_full_gpu() -> Iterator[None]:
    """Only torch's own allocator raises OutOfMemoryError. CUDA, NCCL and MPS say it in their message."""
    try:
        yield
    except RuntimeError as error:
        torch = sys.modules.get("torch")
        if not (torch and isinstance(error, torch.OutOfMemoryError)) and "out of memory" not in str(error):
            raise
        raise CaspoError(
            "Training ran out of GPU memory. Lower train.pack_tokens, turn on train.gradient_checkpointing, set "
            "train.zero to 3 with more train.ranks, turn on train.offload, or train an adapter with train.lora."
        ) from error
