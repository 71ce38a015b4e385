"""Chooses the ZeRO stage, recomputation and micro-batch size that the recipe leaves at `auto`."""

from itertools import product

from caspo.recipe.schema import TrainSettings
from caspo.training.memory import Demand, Layout

ROOM = 0.9  # of the memory, since the estimate may be low
GPU_PACKS, HOST_PACKS = (4096, 2048, 1024, 512), (2048, 1024, 512)
SMALL_PACK = 512  # tokens; with so few, the work that every micro-batch does on the weights outweighs recomputation


def layouts(settings: TrainSettings, on_gpu: bool, can_recompute: bool = True) -> list[Layout]:
    """Those that the settings allow, the fastest first: ZeRO-3 costs less than recomputation."""
    stages = [2, 3] if settings.sharded else [0]
    recomputing = [False, True] if can_recompute else [False]
    sizes = GPU_PACKS if on_gpu else HOST_PACKS
    allowed = product(
        stages if settings.zero == "auto" else [settings.zero],
        recomputing if settings.gradient_checkpointing == "auto" else [settings.gradient_checkpointing],
        sizes if settings.pack_tokens == "auto" else [settings.pack_tokens],
    )
    return sorted(
        (Layout(*each) for each in allowed),
        key=lambda each: (each.pack_tokens <= SMALL_PACK, each.recompute, each.zero, -each.pack_tokens),
    )


def choose_layout(demand: Demand, memory: float, can_recompute: bool = True) -> Layout:
    """The fastest that fits in `memory` bytes on each rank, or else the one that needs least."""
    allowed = layouts(demand.settings, demand.on_gpu, can_recompute)
    fitting = (each for each in allowed if demand.bytes(each) <= ROOM * memory)
    return next(fitting, min(allowed, key=demand.bytes))


def fits(demand: Demand, memory: float, can_recompute: bool = True) -> bool:
    return demand.bytes(choose_layout(demand, memory, can_recompute)) <= ROOM * memory
