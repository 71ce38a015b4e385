"""The timings that need a GPU, on models of Qwen2.5's shapes with random weights. Nothing is downloaded.

memory     The doctor's estimate against the peak of training, also on a card made small (target: never below it).
entropy    The entropy hook's cost against a 7B decode step (target: under 3%).
decoding   The embedded engine against transformers' `generate` (target: twice the tokens per second).
training   The default method's pairs against TRL (target: 6 times the pairs per second, with less memory).
           If liger-kernel is installed, both trainers are tried with it too.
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
from on_gpu.inputs import fork_pairs, save_random_model
from on_gpu.memory import estimate_and_peak
from support.harness import in_new_process, parser_of
from support.trainers import Task, compare

from caspo.models.devices import release_memory
from caspo.recipe.schema import TrainSettings

CUDA = torch.device("cuda")
# The model, its training settings, and the GB that are left of the card.
MEMORY_CASES = [
    ("1.5B", {"lora": None}, None),
    ("1.5B", {}, 12),
    ("1.5B", {"zero": 3, "gradient_checkpointing": True}, None),
    ("1.5B", {"zero": 2, "pack_tokens": 8192}, None),
    ("7B", {}, 32),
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
        settings, cases = TrainSettings(batch_size=64, lora=None, device="cuda"), {}
        for name, tokens in [("long", 600)] if self.quick else [("short", 100), ("long", 600)]:
            task = Task(self._model("1.5B"), fork_pairs(192, tokens), settings)
            cases[name] = compare(task, 1, {"pairs_at_once": 4}) if self.quick else compare(task, 3)
        met = all(
            case["ratio"] >= 6 and case["peak_gb"]["ours"]["median"] < case["peak_gb"]["peer"]["median"]
            for case in cases.values()
        )
        return cases | {"met": met}

    def entropy(self) -> dict[str, Any]:
        shares = {batch: entropy_overhead("7B", CUDA, batch, 1024) for batch in (1, 64, 256)}
        release_memory()
        return {"share_by_batch": shares, "met": max(shares.values()) < 0.03}

    def memory(self) -> dict[str, Any]:
        cases = [
            {"model": size, "settings": values, "card_gb": card} | estimate_and_peak(self._model(size), values, card)
            for size, values, card in MEMORY_CASES[: 2 if self.quick else None]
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
    names = ["memory", "entropy", "decoding", "training"]
    parser = parser_of(__doc__, quick="fewer cases, one run of each, and one setting for TRL")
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
    headline = {key: results.get("training", {}).get("long", {}).get(key) for key in ("ours", "peer", "ratio")}
    print(json.dumps({"device": torch.cuda.get_device_name(), **results, **headline}))
    if not all(result["met"] for result in results.values()):
        sys.exit(1)


if __name__ == "__main__":
    main()
