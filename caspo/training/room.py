"""Measures the memory that the ranks have, and gives them all one layout for it."""

from pathlib import Path

import torch

from caspo.core.progress import say
from caspo.models.architecture import require_trainable
from caspo.models.codec import model_config
from caspo.models.devices import total_host_memory
from caspo.models.loading import class_and_config
from caspo.recipe import automatic
from caspo.recipe.schema import TrainSettings
from caspo.training.layout import choose_layout, fits, layouts
from caspo.training.memory import GB, Demand, Layout, Sampling, Shape
from caspo.training.ranks import gather, rank, rank_device
from caspo.training.weights import compute_dtype


def rank_memory(device: torch.device, settings: TrainSettings) -> float:
    """On a GPU, what is free. On a host, a share of all its memory, so that a rerun chooses alike."""
    if device.type == "cuda":
        cached = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
        return torch.cuda.mem_get_info(device)[0] + cached
    return total_host_memory() / (settings.ranks // settings.nodes)


def _can_recompute(start: Path) -> bool:
    return bool(class_and_config(start)[0].supports_gradient_checkpointing)


def _demand(start: Path, settings: TrainSettings, longest: int, sampling: Sampling | None) -> Demand | None:
    """None if nothing is known of the model's needs."""
    require_trainable(start)
    device, config = rank_device(settings.device), model_config(start)
    try:
        shape = Shape.of(config)
    except KeyError:
        return None
    if compute_dtype(settings, device) == torch.float32:
        settings = settings.model_copy(update={"precision": "fp32"})
    return Demand(shape, settings, automatic.lora(settings, config), longest, device.type == "cuda", sampling)


def room_for_an_engine(start: Path, settings: TrainSettings, longest: int, sampling: Sampling) -> float | None:
    """Its bytes, if some layout leaves so many on every rank. All call this before they load the model."""
    if not (demand := _demand(start, settings, longest, sampling)):
        return None
    memory = min(gather(rank_memory(rank_device(settings.device), settings)))
    return demand.engine_bytes(sampling) if fits(demand, memory, _can_recompute(start)) else None


def agreed_layout(start: Path, settings: TrainSettings, longest: int, sampling: Sampling | None = None) -> Layout:
    """Every rank calls this before it loads the model. The one with the least memory decides for all."""
    demand, device = _demand(start, settings, longest, sampling), rank_device(settings.device)
    on_gpu, can_recompute = device.type == "cuda", _can_recompute(start)
    allowed = layouts(settings, on_gpu, can_recompute)
    if not demand:
        return allowed[0]
    own = rank_memory(device, settings)
    memory, layout = min(gather((own, choose_layout(demand, own, can_recompute))), key=lambda each: each[0])
    if rank() == 0 and len(allowed) > 1 and (on_gpu or layout != allowed[0]):
        say(f"Training with {layout}: about {demand.bytes(layout) / GB:.0f} of a rank's {memory / GB:.0f} GB.")
    return layout
