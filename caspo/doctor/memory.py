"""An estimate of an engine's memory on one GPU. `caspo.training.memory` has that of training."""

from caspo.recipe.engine import EngineSettings
from caspo.training.memory import OVERHEAD, Shape


def serving_bytes(shape: Shape, settings: EngineSettings, context: int) -> float:
    """The least that serves one sequence of the full context. The engine fills the rest with its cache."""
    width = 4 if settings.dtype == "float32" else 2
    held = width * (shape.parameters + 2 * shape.layers * shape.key_width * context) / settings.tensor_parallel
    return held / settings.memory_fraction + OVERHEAD
