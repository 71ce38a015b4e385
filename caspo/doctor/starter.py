"""A first recipe for a model and a file of problems, suited to the machine."""

from importlib.util import find_spec
from typing import Any

from caspo.doctor.memory import serving_bytes
from caspo.engines.factory import engine_kind
from caspo.recipe.load import build_recipe, merge
from caspo.recipe.schema import LoraSettings
from caspo.training.layout import ROOM, choose_layout
from caspo.training.memory import Demand, Shape

# Small enough to show within hours whether the model learns.
_ON_A_CPU = {
    "data": {"per_round": 300, "validation_size": 200, "held_out_size": 200},
    "generate": {"max_tokens": 512},
    "evaluate": {"strategies": ["greedy", "cat"], "max_tokens": 512},
}
LONGEST_CONTEXT = 8192  # an engine reserves memory for its context, which a model may state as 128,000 tokens


def _engine(shape: Shape, context: int, gpus: int, memory: float) -> dict[str, Any]:
    """As many copies of the model as fit. The embedded engine uses one device."""
    values: dict[str, Any] = {"context_length": min(context, LONGEST_CONTEXT)}
    default = build_recipe({"model": "any"}, [], "").engine
    if gpus == 1 or engine_kind(default) == "transformers":
        return values
    for split in (each for each in (1, 2, 4, 8) if each <= gpus):
        values |= {"tensor_parallel": split, "data_parallel": gpus // split}
        if serving_bytes(shape, default.model_copy(update=values), values["context_length"]) <= memory:
            break
    return values


def _train(shape: Shape, gpus: int, memory: float) -> dict[str, Any]:
    """Every weight if that can fit, and else an adapter. Training chooses the rest for itself."""
    spread = {"ranks": gpus} if gpus > 1 and find_spec("deepspeed") else {}
    recipe = build_recipe({"model": "any", "train": spread}, [], "")
    in_full = Demand(shape, recipe.train, None, recipe.generate.max_tokens)
    fits = in_full.bytes(choose_layout(in_full, memory)) <= ROOM * memory
    return spread | {"lora": None if fits else LoraSettings().model_dump()}


def starter(model: str, data: str, shape: Shape | None, context: int, gpu_bytes: list[float]) -> dict[str, Any]:
    """Without the model's `shape`, memory is left to the defaults."""
    values = {"model": model, "rounds": 3, "data": {"train": data}}
    if not gpu_bytes:
        return merge(values, _ON_A_CPU)
    if not shape:
        return values
    gpus, memory = len(gpu_bytes), min(gpu_bytes)
    return values | {"engine": _engine(shape, context, gpus, memory), "train": _train(shape, gpus, memory)}
