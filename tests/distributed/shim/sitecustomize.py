"""Lets ranks with a tiny model take the paths that a large model takes on a GPU or in a cluster."""

import os
import shutil
import sys
import time
from pathlib import Path


def as_a_large_model():
    from deepspeed.accelerator.cpu_accelerator import CPU_Accelerator

    from caspo.training import head, optimizers

    # DeepSpeed refuses fp16 on a CPU without instructions for it. Torch can still compute it, slowly.
    CPU_Accelerator.is_fp16_supported = lambda self: True
    head.CHUNK_LOGITS = 2000  # several chunks in each micro-batch
    usual, step = optimizers.zero_config, optimizers.ZeroOptimizer.step

    def releasing_every_weight(*arguments):
        """ZeRO-3 keeps small weights whole, and those that it will soon need again."""
        config = usual(*arguments)
        config["zero_optimization"] |= {"stage3_param_persistence_threshold": 0, "stage3_max_reuse_distance": 0}
        return config

    def checked_step(self, learning_rate):
        norm = step(self, learning_rate)
        assert self.module.zero_optimization_stage() == 2 or not any(map(len, self.module.parameters()))
        return norm

    optimizers.zero_config, optimizers.ZeroOptimizer.step = releasing_every_weight, checked_step


def as_on_a_node():
    """A rank sees only the checkpoint files that it asks for, as on S3. SIGNAL_AFTER=UPDATE:SIGNAL ends its node."""
    from caspo.store.folder import FolderBackend
    from caspo.training.checkpoints import Checkpoints

    def download(self, prefix, hashes):
        if not prefix.startswith("checkpoints/"):
            return self.root / prefix
        folder = Path(os.environ["CASPO_CACHE"], prefix)
        for name in hashes:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.root / prefix / name, folder / name)
        return folder

    def signalling(self, state, optimizer):
        update, _, number = os.environ.get("SIGNAL_AFTER", "").partition(":")
        if str(len(state.log)) == update:
            time.sleep(1)  # for the upload under way
            os.kill(os.getppid(), int(number))
            time.sleep(1)
        save_if_due(self, state, optimizer)

    save_if_due = Checkpoints.save_if_due
    FolderBackend.fetch, Checkpoints.save_if_due = download, signalling


if "caspo.training.worker" in sys.orig_argv:
    as_a_large_model()
    if "PET_NODE_RANK" in os.environ:
        as_on_a_node()
