"""The timings that need a GPU, on models of Qwen2.5's shapes with random weights. Nothing is downloaded.

training   Tree-packed DPO against TRL (target: 3 times the pairs per second).
entropy    The entropy hook's cost against a 7B decode step (target: under 3%).
memory     The doctor's estimate against the peak of training (target: never below it).
decoding   The embedded engine against transformers' `generate` (target: twice the tokens per second).
"""

import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import torch
from on_gpu.decoding import our_rate, peer_rate, random_requests
from on_gpu.entropy import entropy_overhead
from on_gpu.inputs import long_solution_pairs, save_random_model
from on_gpu.memory import estimate_and_peak
from support.harness import in_new_process, parser_of
from training import compare

from caspo.models.devices import release_memory

CUDA = torch.device("cuda")
TRAINING_CASES = [
    ("1.5B", {"lora": None}),
    ("1.5B", {"zero": 3, "gradient_checkpointing": True}),
    ("7B", {}),
]


class Parts:
    """Each part returns its figures, and whether they met its target."""

    def __init__(self, scratch: Path, quick: bool) -> None:
        self.scratch, self.quick = scratch, quick

    def _model(self, size: str) -> Path:
        if not (folder := self.scratch / size).exists():
            save_random_model(size, CUDA, folder)
            release_memory()
        return folder

    def training(self) -> dict[str, Any]:
        pairs = long_solution_pairs(12 if self.quick else 48, 64)
        candidates = [(4, True)] if self.quick else [(4, True), (8, True), (8, False)]
        result = compare(self._model("1.5B"), pairs, 64, candidates, trial=64)
        return result | {"met": result["ratio"] >= 3}

    def entropy(self) -> dict[str, Any]:
        shares = {batch: entropy_overhead("7B", CUDA, batch, 1024) for batch in (1, 64, 256)}
        release_memory()
        return {"share_by_batch": shares, "met": max(shares.values()) < 0.03}

    def memory(self) -> dict[str, Any]:
        cases = [
            {"model": size, "settings": values, **estimate_and_peak(self._model(size), values)}
            for size, values in TRAINING_CASES[: 1 if self.quick else None]
        ]
        return {"cases": cases, "met": all(case["peak_gb"] <= case["estimate_gb"] for case in cases)}

    def decoding(self) -> dict[str, Any]:
        cases = []
        for count in (16, 256) if self.quick else (16, 256, 1024):
            arguments = self._model("1.5B"), random_requests(count, 256)
            ours, peer = in_new_process(our_rate, *arguments), in_new_process(peer_rate, *arguments)
            cases.append({"requests": count, "ours": ours, "peer": peer, "ratio": ours / peer})
        return {"cases": cases, "met": all(case["ratio"] >= 2 for case in cases)}


def main() -> None:
    names = ["entropy", "decoding", "memory", "training"]
    parser = parser_of(__doc__, quick="fewer cases, and one setting for TRL")
    parser.add_argument("--part", action="append", choices=names, help="by default all")
    options = parser.parse_args()
    if not torch.cuda.is_available():
        print("There is no CUDA device here, so nothing was measured.")
        return
    os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)  # so that a DeepSpeed rank finds `on_gpu`
    results = {}
    with tempfile.TemporaryDirectory() as scratch:
        parts = Parts(Path(scratch), options.quick)
        for name in options.part or names:
            results[name] = getattr(parts, name)()
            print(name, json.dumps(results[name]), file=sys.stderr)
    headline = {key: results.get("training", {}).get(key) for key in ("ours", "peer", "ratio")}
    print(json.dumps({"device": torch.cuda.get_device_name(), **results, **headline}))
    if not all(result["met"] for result in results.values()):
        sys.exit(1)


if __name__ == "__main__":
    main()
