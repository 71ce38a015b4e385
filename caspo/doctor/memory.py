"""Estimates of memory per GPU, from a model's configuration alone."""

from dataclasses import dataclass
from typing import Any

from caspo.recipe.engine import EngineSettings
from caspo.recipe.schema import LoraSettings, TrainSettings

GB = 1e9
OVERHEAD = 4 * GB  # CUDA context, communication buffers, one chunk of logits, and fragmentation


@dataclass(frozen=True)
class Shape:
    """A decoder with gated feed-forward layers, as in Llama and Qwen."""

    layers: int
    hidden: int
    inner: int
    query_width: int
    key_width: int
    vocabulary: int
    tied: bool

    @classmethod
    def of(cls, config: dict[str, Any]) -> "Shape":
        heads = config["num_attention_heads"]
        width = config.get("head_dim") or config["hidden_size"] // heads
        return cls(
            layers=config["num_hidden_layers"],
            hidden=config["hidden_size"],
            inner=config["intermediate_size"],
            query_width=heads * width,
            key_width=(config.get("num_key_value_heads") or heads) * width,
            vocabulary=config["vocab_size"],
            tied=config.get("tie_word_embeddings", False),
        )

    @property
    def parameters(self) -> int:
        layer = self.hidden * (2 * self.query_width + 2 * self.key_width + 3 * self.inner)
        return self.layers * layer + self.vocabulary * self.hidden * (1 if self.tied else 2)


def training_bytes(shape: Shape, settings: TrainSettings, lora: LoraSettings | None) -> float:
    """Weights, gradients and Adam's state as ZeRO divides them, plus the activations of one micro-batch."""
    width = 4 if settings.precision == "fp32" else 2
    trained = shape.parameters
    if lora:
        sides = 7 * shape.hidden + 2 * shape.query_width + 2 * shape.key_width + 3 * shape.inner
        trained = shape.layers * lora.rank * sides
    if settings.zero:
        weights = width * shape.parameters / (settings.ranks if settings.zero == 3 else 1)
        # A float32 copy, two moments, and the gradient in both precisions during the step.
        state = 0 if settings.offload else (12 + 4 + width) * trained / settings.ranks
    else:
        weights, state = (4 + width % 4) * shape.parameters, 12 * trained
    layer = width * (10 * shape.hidden + 2 * shape.query_width + 2 * shape.key_width + 4 * shape.inner)
    per_token = layer + shape.layers * width * shape.hidden if settings.gradient_checkpointing else shape.layers * layer
    return weights + state + per_token * max(settings.pack_tokens, settings.max_length or 0) + OVERHEAD


def serving_bytes(shape: Shape, settings: EngineSettings, context: int) -> float:
    """The least that serves one sequence of the full context. The engine fills the rest with its cache."""
    width = 4 if settings.dtype == "float32" else 2
    held = width * (shape.parameters + 2 * shape.layers * shape.key_width * context) / settings.tensor_parallel
    return held / settings.memory_fraction + OVERHEAD
