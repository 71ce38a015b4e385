"""What test_launch.py has its ranks do."""

import json
import os
import signal
import time

import psutil
import torch

from caspo.store.artifacts import StaleArtifactError
from caspo.training.endings import asked_to_stop


def refuse():
    raise StaleArtifactError("It was redone.")


def fill_the_gpu():
    raise torch.OutOfMemoryError("Tried to allocate 2.00 GiB")


def save_slowly_after_sigterm(out):
    """What it saves are the addresses on which it and its launcher listen."""
    os.kill(os.getppid(), signal.SIGTERM)
    while not asked_to_stop():
        time.sleep(0.01)
    time.sleep(2)
    sockets = [each for pid in (os.getpid(), os.getppid()) for each in psutil.Process(pid).net_connections()]
    out.write_text(json.dumps([each.laddr.ip for each in sockets if each.status == "LISTEN"]))
