"""Pairs per second of tree-packed DPO against TRL's DPOTrainer, reference pass included.

Pairs are cut from real solutions (ProcessBench): one at the first wrong step, and one at half of the steps before it.
Each trainer runs in a process of its own, in the same precision, timed from loaded weights to the last update.
"""

import json
import random
import resource
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from support.harness import DATA, MODEL, in_new_process, parser_of
from support.solutions import cut_pairs, reviewed

from caspo.core.records import Pair
from caspo.models.codec import Codec
from caspo.models.folders import model_folder
from caspo.recipe.schema import TrainSettings


def _measured(started: float) -> dict[str, float]:
    import torch

    if torch.cuda.is_available():
        torch.cuda.synchronize()
        return {"seconds": time.perf_counter() - started, "peak_gb": torch.cuda.max_memory_allocated() / 1e9}
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {"seconds": time.perf_counter() - started, "peak_gb": peak / 1e9}


def time_ours(folder: Path, pairs: list[Pair], batch_size: int) -> dict[str, float]:
    import torch

    from caspo.training.checkpoints import State
    from caspo.training.trainer import Trainer

    cuda = torch.cuda.is_available()
    settings = TrainSettings(
        batch_size=batch_size,
        beta=0.1,
        dpo_weight=1,
        nll_weight=0,
        lora=None,
        pack_tokens=4096 if cuda else 2048,
        device="cuda" if cuda else "cpu",
    )
    trainer = Trainer(folder, pairs, settings, seed=0)
    if cuda:  # compiling the attention kernel is a fixed cost that a real round would not notice
        list(trainer.steps(State(), "warm-up"))
    started = time.perf_counter()
    list(trainer.steps(State(), "ours"))
    return _measured(started)


def time_trl(folder: Path, pairs: list[Pair], batch_size: int, at_once: int, precompute: bool) -> dict[str, float]:
    import torch
    from support.trl_peer import trl_trainer

    from caspo.models.devices import load_causal_lm, release_memory
    from caspo.training.weights import compute_dtype

    cuda = torch.cuda.is_available()
    dtype = compute_dtype(TrainSettings(), torch.device("cuda" if cuda else "cpu"))
    model = load_causal_lm(folder, torch.float32, "sdpa")
    reference = None if precompute else load_causal_lm(folder, dtype, "sdpa")
    options = {
        "per_device_train_batch_size": at_once,
        "gradient_accumulation_steps": batch_size // at_once,
        "precompute_ref_log_probs": precompute,
        "optim": "adamw_torch_fused",
        "use_cpu": not cuda,
        "bf16": dtype == torch.bfloat16,
    }
    with tempfile.TemporaryDirectory() as scratch:
        # TRL imports libraries, and on a GPU compiles kernels, on first use.
        few = pairs[1 : 1 + batch_size] if cuda else [Pair("", "wrong", [1, 2], [3], [4], 2, "", "", "")]
        trl_trainer(model, reference, folder, few, Path(scratch), **options).train()
        release_memory()
        started = time.perf_counter()
        trl_trainer(model, reference, folder, pairs, Path(scratch), **options).train()
        return _measured(started)


def compare(
    folder: Path, pairs: list[Pair], batch_size: int, candidates: list[tuple[int, bool]], trial: int
) -> dict[str, Any]:
    """TRL's candidate settings are tried on `trial` of the pairs, and the fastest then runs on all."""
    sample, trials = random.Random(0).sample(pairs, min(trial, len(pairs))), {}
    for candidate in candidates if len(candidates) > 1 else []:
        trials[candidate] = in_new_process(time_trl, folder, sample, batch_size, *candidate)["seconds"]
        print(
            f"TRL at (pairs at once, precomputed reference) = {candidate}: {trials[candidate]:.1f} s", file=sys.stderr
        )
    best = min(candidates, key=lambda candidate: trials.get(candidate, 0))
    ours = in_new_process(time_ours, folder, pairs, batch_size)
    peer = in_new_process(time_trl, folder, pairs, batch_size, *best)
    return {
        "unit": "pairs per second",
        "pairs": len(pairs),
        "trl_settings": {"pairs_at_once": best[0], "precomputed_reference": best[1]},
        "peak_gb": {"ours": round(ours["peak_gb"], 2), "peer": round(peer["peak_gb"], 2)},
        "ours": len(pairs) / ours["seconds"],
        "peer": len(pairs) / peer["seconds"],
        "ratio": peer["seconds"] / ours["seconds"],
    }


def main() -> None:
    parser = parser_of(__doc__, quick="fewer solutions, and only TRL's usual best settings")
    parser.add_argument("--data", type=Path, default=DATA, help="a folder with steps/processbench_*.json")
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--long", action="store_true", help="draw from the tenth with the most text up to the error")
    parser.add_argument("--solutions", type=int, help="by default 16; a quarter of that with --quick, and with --long")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    files = sorted(options.data.glob("steps/processbench_*.json"))
    if not files:
        parser.error(f"{options.data} has no steps/processbench_*.json; save Qwen/ProcessBench's splits there")
    rng, folder = random.Random(options.seed), model_folder(options.model)
    rows = [row for path in files for row in json.loads(path.read_bytes()) if row["label"] >= 0]
    if options.long:
        rows = sorted(rows, key=lambda row: len("".join(reviewed(row))))[-len(rows) // 10 :]
    count = options.solutions or 16 // 4 ** (options.quick + options.long)
    pairs = cut_pairs(rng.sample(rows, count), Codec(folder), rng)
    candidates = [(1, True)] if options.quick else [(1, True), (1, False), (2, True)]
    print(json.dumps(compare(folder, pairs, 16, candidates, trial=4)))


if __name__ == "__main__":
    main()
