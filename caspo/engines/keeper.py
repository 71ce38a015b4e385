"""`python -m caspo.engines.keeper COMMAND...`: runs a server for as long as standard input stays open.

The pipe closes however CASPO ends, by SIGKILL too, so no server is left holding a GPU.
"""

import os
import signal
import subprocess
import sys
import threading


def _end_with_input() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.killpg(os.getpid(), signal.SIGKILL)  # we lead the group that the server and its workers are in


if __name__ == "__main__":
    server = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL)
    threading.Thread(target=_end_with_input, daemon=True).start()
    status = server.wait()
    sys.exit(status if status >= 0 else 128 - status)
