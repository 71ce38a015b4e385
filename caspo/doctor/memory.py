"""Estimates of memory per GPU, from a model's configuration alone."""

from dataclasses import dataclass
from typing import Any

from caspo.recipe.automatic import experts
from caspo.recipe.engine import EngineSettings
from caspo.recipe.schema import LoraSettings, TrainSettings
from caspo.training.packing import BESIDE_A_LONG_PAIR

GB = 1e9
OVERHEAD = 4 * GB  # CUDA context, communication buffers, one chunk of logits, and fragmentation


@dataclass(frozen=True)
class Shape:
    """A decoder with gated feed-forward layers, as in Llama and Qwen. Any other is taken for the nearest such."""

    layers: int
    hidden: int
    inner: int
    query_width: int
    key_width: int
    vocabulary: int
    tied: bool
    all_inner: int  # with a mixture of experts: of them all, where `inner` is of those that a token uses

    @classmethod
    def of(cls, config: dict[str, Any]) -> "Shape":
        config = {key: value for key, value in config.items() if isinstance(value, int)}  # not those given by layer
        count, used, expert_inner = experts(config)
        heads = config["num_attention_heads"]
        width = config.get("head_dim") or config["hidden_size"] // heads
        return cls(
            layers=config["num_hidden_layers"],
            hidden=config["hidden_size"],
            inner=used * expert_inner or config["intermediate_size"],
            query_width=heads * width,
            key_width=(config.get("num_key_value_heads") or heads) * width,
            vocabulary=config["vocab_size"],
            tied=config.get("tie_word_embeddings", False),
            all_inner=count * expert_inner or config["intermediate_size"],
        )

    @property
    def parameters(self) -> int:
        layer = self.hidden * (2 * self.query_width + 2 * self.key_width + 3 * self.all_inner)
        return self.layers * layer + self.vocabulary * self.hidden * (1 if self.tied else 2)


def training_bytes(shape: Shape, settings: TrainSettings, lora: LoraSettings | None) -> float:
    """Weights, gradients and Adam's state as ZeRO divides them, plus the activations of one micro-batch."""
    width = 4 if settings.precision == "fp32" else 2
    trained = shape.parameters
    if lora:
        sides = 7 * shape.hidden + 2 * shape.query_width + 2 * shape.key_width + 3 * shape.all_inner
        trained = shape.layers * lora.rank * sides
    if settings.zero:
        weights = width * shape.parameters / (settings.ranks if settings.zero == 3 else 1)
        # A float32 copy, two moments, and the gradient in both precisions during the step.
        state = 0 if settings.offload else (12 + 4 + width) * trained / settings.ranks
    elif lora:  # frozen weights are held as they are computed with, and the adapter in float32
        weights, state = width * shape.parameters, (16 + width % 4) * trained
    else:
        weights, state = (4 + width % 4) * shape.parameters, 12 * trained
    if lora and shape.all_inner > shape.inner:  # an adapter on the experts is added to a copy of their weights
        copied_layers = 1 if settings.gradient_checkpointing else shape.layers
        weights += width * copied_layers * 3 * shape.hidden * shape.all_inner
    layer = width * (10 * shape.hidden + 2 * shape.query_width + 2 * shape.key_width + 4 * shape.inner)
    per_token = layer + shape.layers * width * shape.hidden if settings.gradient_checkpointing else shape.layers * layer
    longest = settings.max_length or 0
    tokens = settings.pack_tokens if longest <= settings.pack_tokens else BESIDE_A_LONG_PAIR * longest
    return weights + state + per_token * tokens + OVERHEAD


def serving_bytes(shape: Shape, settings: EngineSettings, context: int) -> float:
    """The least that serves one sequence of the full context. The engine fills the rest with its cache."""
    width = 4 if settings.dtype == "float32" else 2
    held = width * (shape.parameters + 2 * shape.layers * shape.key_width * context) / settings.tensor_parallel
    return held / settings.memory_fraction + OVERHEAD
