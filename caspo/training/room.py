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
from caspo.training.layout import choose_layout, layouts
from caspo.training.memory import GB, Demand, Layout, Sampling, Shape
from caspo.training.ranks import gather, rank, rank_device
from caspo.training.weights import compute_dtype


def rank_memory(device: torch.device, settings: TrainSettings) -> float:
    """On a GPU, what is free. On a host, a share of all its memory, so that a rerun chooses alike."""
    if device.type == "cuda":
        cached = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
        return torch.cuda.mem_get_info(device)[0] + cached
    return total_host_memory() / (settings.ranks // settings.nodes)


def agreed_layout(start: Path, settings: TrainSettings, longest: int, sampling: Sampling | None = None) -> Layout:
    """Every rank calls this before it loads the model. The one with the least memory decides for all."""
    require_trainable(start)
    device, config = rank_device(settings.device), model_config(start)
    on_gpu = device.type == "cuda"
    can_recompute = class_and_config(start)[0].supports_gradient_checkpointing
    allowed = layouts(settings, on_gpu, can_recompute)
    try:
        shape = Shape.of(config)
    except KeyError:  # nothing is known of its needs
        return allowed[0]
    if compute_dtype(settings, device) == torch.float32:
        settings = settings.model_copy(update={"precision": "fp32"})
    demand = Demand(shape, settings, automatic.lora(settings, config), longest, on_gpu, sampling)
    own = rank_memory(device, settings)
    memory, layout = min(gather((own, choose_layout(demand, own, can_recompute))), key=lambda each: each[0])
    if rank() == 0 and len(allowed) > 1 and (on_gpu or layout != allowed[0]):
        say(f"Training with {layout}: about {demand.bytes(layout) / GB:.0f} of a rank's {memory / GB:.0f} GB.")
    return layout
