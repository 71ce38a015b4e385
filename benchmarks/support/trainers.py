"""Times our trainer and TRL's on the same pairs, each in a process of its own, and finds TRL's best settings."""

import random
import resource
import sys
import tempfile
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from caspo.core.records import Pair
from caspo.recipe.schema import TrainSettings
from caspo.training.packing import plan_batches, tree_size

from .harness import in_new_process
from .timing import CLOCKS, spread

Options = dict[str, Any]  # for `fitted_trl_trainer`
MOST_TOKENS = {"cpu": 2000, "cuda": 40000}  # in one of TRL's micro-batches, with its padding


@dataclass(frozen=True)
class Task:
    folder: Path
    pairs: list[Pair]
    settings: TrainSettings  # with a batch size and a device
    clock: str = "wall"

    @property
    def on_gpu(self) -> bool:
        return self.settings.device == "cuda"

    @property
    def has_liger(self) -> bool:
        """Its kernels are Triton's, which cannot launch them on a CPU."""
        return self.on_gpu and bool(find_spec("liger_kernel"))

    def measured(self, started: float) -> dict[str, float]:
        import torch

        if self.on_gpu:
            torch.cuda.synchronize()
            peak = torch.cuda.max_memory_allocated()
        else:
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return {"seconds": CLOCKS[self.clock]() - started, "peak_gb": peak / 1e9}


def time_ours(task: Task, liger: bool = False) -> dict[str, float]:
    from caspo.training.checkpoints import State
    from caspo.training.trainer import Trainer

    trainer = Trainer(task.folder, task.pairs, task.settings, seed=0)
    if liger:
        from transformers.integrations.liger import apply_liger_kernel

        apply_liger_kernel(trainer.model, {"fused_linear_cross_entropy": False})
    if task.on_gpu:  # compiling the attention kernel is a fixed cost that a real round would not notice
        list(trainer.steps(State(), "warm-up"))
    started = CLOCKS[task.clock]()
    list(trainer.steps(State(), "ours"))
    return task.measured(started)


def time_trl(task: Task, options: Options) -> dict[str, float]:
    """Infinitely slow if it runs out of GPU memory."""
    import torch

    from caspo.models.devices import load_causal_lm, release_memory

    from .trl_peer import fitted_trl_trainer, reference_for

    model = load_causal_lm(task.folder, torch.float32, "sdpa")
    reference = reference_for(task.folder, task.settings, options)
    # TRL imports libraries, and on a GPU compiles kernels, on first use.
    few = task.pairs[: task.settings.batch_size] if task.on_gpu else [Pair("", "wrong", [1], [3], [4], 1, "", "", "")]
    try:
        for pairs in (few, task.pairs):
            release_memory()
            with tempfile.TemporaryDirectory() as scratch:
                started = CLOCKS[task.clock]()
                fitted_trl_trainer(model, reference, task.folder, pairs, Path(scratch), task.settings, options).train()
    except torch.OutOfMemoryError:
        return {"seconds": float("inf")}
    return task.measured(started)


def best_for_trl(task: Task) -> Options:
    """Tries one setting at a time, on one update's pairs. A change stays if it is faster."""
    size = task.settings.batch_size
    trial = replace(task, pairs=random.Random(0).sample(task.pairs, min(size, len(task.pairs))))
    longest = max(len(pair.prefix_ids + pair.chosen_ids + pair.tail_ids) for pair in task.pairs)
    most = max(MOST_TOKENS[task.settings.device] // (2 * longest), 1)
    changes: list[Options] = [{"pairs_at_once": each} for each in range(1, most + 1) if size % each == 0][-3:]
    changes.append({"precompute_ref_log_probs": False})
    if task.has_liger:
        changes.append({"use_liger_kernel": True})
    elif task.on_gpu:
        print("Liger is not tried. To try it: pip install liger-kernel", file=sys.stderr)
    best, record = {}, float("inf")
    for change in changes:
        seconds = in_new_process(time_trl, trial, options := best | change)["seconds"]
        print(f"TRL with {options}: {seconds:.1f} s", file=sys.stderr)
        if seconds < record:
            best, record = options, seconds
    return best


def ratio_of_work(pairs: list[Pair], batch_size: int) -> float:
    """Of tokens through the layers, which holds on any hardware. Training a token costs three forward passes.

    TRL is counted at its least: two rows for a pair, padded to the longer, and trained and scored by the reference.
    """
    theirs = sum(2 * (3 + 1) * len(pair.prefix_ids + pair.chosen_ids + pair.tail_ids) for pair in pairs)
    without_tails, batches = [replace(pair, tail_ids=[]) for pair in pairs], plan_batches(pairs, batch_size, 0)
    return theirs / sum(3 * tree_size(pairs, batch) + tree_size(without_tails, batch) for batch in batches)


def compare(task: Task, runs: int, options: Options | None = None) -> dict[str, Any]:
    """With no `options` for TRL, its best are searched for."""
    options = options or best_for_trl(task)
    timed = [(in_new_process(time_ours, task), in_new_process(time_trl, task, options)) for _ in range(runs)]
    sides = dict(zip(("ours", "peer"), zip(*timed, strict=True), strict=True))
    if task.has_liger:
        sides["ours with Liger"] = tuple(in_new_process(time_ours, task, True) for _ in range(runs))
    rates = {name: spread(len(task.pairs) / each["seconds"] for each in side) for name, side in sides.items()}
    return {
        "unit": f"pairs per second of {task.clock} time",
        "pairs": len(task.pairs),
        "trl_settings": options,
        "ratio_of_work": round(ratio_of_work(task.pairs, task.settings.batch_size), 2),
        "rates": rates,
        "peak_gb": {name: spread(each["peak_gb"] for each in side) for name, side in sides.items()},
        "ratios": spread(peer["seconds"] / ours["seconds"] for ours, peer in timed),
        "ours": rates["ours"]["median"],
        "peer": rates["peer"]["median"],
        "ratio": rates["ours"]["median"] / rates["peer"]["median"],
    }
