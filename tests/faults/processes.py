"""Real `caspo` processes. They are forked from one that has imported the libraries, which saves seconds for each."""

import multiprocessing
import os
import signal
import sys
from pathlib import Path

CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(
    ["caspo.cli.app", "caspo.training.online", "caspo.training.sft", "transformers.models.llama.modeling_llama"]
)
CHANGES = {"os.rename", "os.link", "os.mkdir", "os.remove", "os.rmdir", "os.chmod"}


def _main(arguments, log, environment, die_at, watched):
    from caspo.cli.app import main

    os.environ.clear()
    os.environ.update(environment)
    os.chdir(log.parent)
    with log.open("w") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    changes = 0

    def count(event, details):
        nonlocal changes
        # Within a folder that is being removed, names are relative.
        if event in CHANGES and (str(details[0]).startswith(watched) or not Path(details[0]).is_absolute()):
            changes += 1
            if changes == die_at:
                os.kill(os.getpid(), signal.SIGKILL)

    if die_at:
        sys.addaudithook(count)
    sys.argv = ["caspo", *arguments]
    main()


class Process:
    """With `die_at`, it gets SIGKILL just before that change, counted from 1, to the files under `watched`."""

    def __init__(self, log, *arguments, die_at=0, watched=""):
        self.log = log
        details = list(map(str, arguments)), log, dict(os.environ), die_at, str(watched)
        self.process = CONTEXT.Process(target=_main, args=details, daemon=True)
        self.process.start()

    def wait(self):
        """Its status and output."""
        self.process.join(300)
        if self.process.is_alive():
            self.process.kill()
            raise TimeoutError(self.log.read_text())
        return self.process.exitcode, self.log.read_text()


def results(store):
    """Every artifact's file hashes and figures."""
    return {each.path: (each.manifest.files, each.stats) for each in store.artifacts()}
