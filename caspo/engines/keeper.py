"""`python -m caspo.engines.keeper COMMAND...`: runs a server until standard input closes or says anything.

The pipe closes however CASPO ends, by SIGKILL too, so no server is left holding a GPU. The keeper leads the process
group that the server and its workers are in, and exits last.
"""

import os
import select
import subprocess
import sys
import time
from contextlib import suppress

import psutil  # both engines require it


def end_workers() -> bool:
    """Whether any is left. They have nothing to save, and SGLang takes seconds to notice a SIGTERM."""
    left = False
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.pid == os.getpid() or os.getpgid(process.pid) != os.getpid():
                continue
            # A zombie's memory is free once its last thread has gone, and in a container it may never be reaped.
            left |= process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
            # Python's tracker frees the others' shared memory when they have gone, and then exits.
            if "resource_tracker" not in " ".join(process.cmdline()):
                process.kill()
    return left


def main(command: list[str]) -> int:
    server = subprocess.Popen(command, stdin=subprocess.DEVNULL)
    while server.poll() is None and not select.select([sys.stdin], [], [], 0.2)[0]:
        pass
    while end_workers():
        time.sleep(0.05)
    status = server.wait()
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
