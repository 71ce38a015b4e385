"""The estimate of training's memory, which the doctor prints and the trainer goes by, against the peak."""

import json
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
from support.harness import in_new_process

from caspo.models.codec import model_config
from caspo.recipe import automatic
from caspo.recipe.schema import TrainSettings
from caspo.training.checkpoints import State
from caspo.training.launch import on_ranks
from caspo.training.memory import GB, Demand, Shape
from caspo.training.packing import tree_size
from caspo.training.trainer import Trainer

from .inputs import fork_pairs


def _train(folder: Path, settings: TrainSettings, card_gb: float | None, out: Path) -> None:
    """The second pass is the one timed, since the first compiles."""
    pairs, free = fork_pairs(48, 600), torch.cuda.mem_get_info()[0]
    ballast = torch.empty(max(int(free - card_gb * GB), 0) if card_gb else 0, dtype=torch.uint8, device="cuda")
    trainer = Trainer(folder, pairs, settings, seed=0)
    list(trainer.steps(State(), "warm-up"))
    started, state = time.perf_counter(), State()
    list(trainer.steps(state, "training"))
    rate = sum(entry["tokens"] for entry in state.log) / (time.perf_counter() - started)
    config, longest = model_config(folder), max(tree_size(pairs, [index]) for index in range(len(pairs)))
    demand = Demand(Shape.of(config), settings, automatic.lora(settings, config), longest)
    peak = torch.cuda.max_memory_reserved() - len(ballast)
    figures = {"estimate_gb": demand.bytes(trainer.layout) / GB, "peak_gb": peak / GB}
    out.write_text(json.dumps(figures | {"layout": str(trainer.layout), "tokens_per_second": rate}))


def estimate_and_peak(folder: Path, values: dict[str, Any], card_gb: float | None) -> dict[str, Any]:
    """The peak is what PyTorch reserved, which leaves out CUDA's own context.

    With `card_gb`, the rest of the card is filled first, so training fails unless it chooses a layout that fits.
    """
    settings = TrainSettings(batch_size=24, **values)
    with tempfile.NamedTemporaryFile() as out:
        in_new_process(on_ranks, settings, _train, folder, settings, card_gb, Path(out.name))
        return json.load(out)
