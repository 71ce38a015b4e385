"""What `auto` means for the training settings that depend on the model or on the amount of data."""

import math
from typing import Any

from caspo.core.errors import CaspoError
from caspo.recipe.schema import LoraSettings, Rate, TrainSettings

Config = dict[str, Any]  # a model's config.json

RATE_TIMES_WIDTH = 0.03  # Adam moves every weight by about the rate, so a layer's output moves with its width
WITH_LORA = 10  # an adapter starts at zero, and needs a higher rate
WITHOUT_LIKELIHOOD = 0.2  # nothing then holds the model to its right solutions
LARGEST_IN_FULL = 1e9  # parameters; their weights, gradients and Adam's state take 16 GB
UPDATES_WANTED, SMALLEST_BATCH, LARGEST_BATCH = 128, 8, 64


def _stated(config: Config, *names: str) -> int:
    for name in names:
        if name in config:
            return int(config[name])
    raise CaspoError(
        f"The model's config.json has no {names[0]}, from which `auto` settings are worked out. "
        "Set train.learning_rate, sft.learning_rate and train.lora yourself."
    )


def _width(config: Config) -> int:
    return _stated(config, "hidden_size", "n_embd", "d_model")


def experts(config: Config) -> tuple[int, int, int]:
    """How many experts a layer has, how many a token uses, and the inner width of each. Zeros for a dense model."""

    def first(*names: str) -> int:
        return next((config[name] for name in names if isinstance(config.get(name), int) and config[name]), 0)

    if not (count := first("num_experts", "num_local_experts", "n_routed_experts")):
        return 0, 0, 0
    return (
        count,
        first("num_experts_per_tok", "top_k_experts") or 1,
        first("moe_intermediate_size", "intermediate_size"),
    )


def lora(settings: TrainSettings, config: Config) -> LoraSettings | None:
    """A large model gets an adapter unless ZeRO is there to divide its optimizer's state."""
    if settings.lora != "auto":
        return settings.lora
    width, (count, _, inner) = _width(config), experts(config)
    layer = max(12 * width**2, 3 * count * inner * width)
    parameters = _stated(config, "num_hidden_layers", "n_layer", "num_layers") * layer
    return LoraSettings() if parameters > LARGEST_IN_FULL and not settings.sharded else None


def learning_rate(rate: Rate, settings: TrainSettings, config: Config, likelihood: bool = True) -> float:
    """`likelihood` says whether the loss has that term."""
    if rate != "auto":
        return rate
    chosen = RATE_TIMES_WIDTH / _width(config)
    if lora(settings, config):
        chosen *= WITH_LORA
    return chosen if likelihood else chosen * WITHOUT_LIKELIHOOD


def pairs_per_update(settings: TrainSettings, pairs: int) -> int:
    """Few pairs teach more in many small updates."""
    if settings.batch_size != "auto":
        return settings.batch_size
    return max(min(pairs // UPDATES_WANTED, LARGEST_BATCH), SMALLEST_BATCH, settings.ranks)


def solutions_per_update(settings: TrainSettings, samples: int) -> int:
    """For the online baselines: whole groups, which the ranks can share equally."""
    if settings.batch_size != "auto":
        return settings.batch_size
    unit = math.lcm(samples, settings.ranks)
    return math.ceil(LARGEST_BATCH / unit) * unit
