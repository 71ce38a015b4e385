"""An estimate of the memory that one rank needs, from a model's configuration alone. The doctor uses it too."""

from dataclasses import dataclass, replace
from typing import Any

from caspo.recipe import automatic
from caspo.recipe.automatic import experts
from caspo.recipe.engine import EngineSettings
from caspo.recipe.schema import LoraSettings, Recipe, TrainSettings
from caspo.training.packing import BESIDE_A_LONG_PAIR

GB = 1e9
OVERHEAD = 4 * GB  # CUDA context, communication buffers, one chunk of logits, and fragmentation
HOST_OVERHEAD = 1.5 * GB  # without a GPU: the libraries, and one chunk of logits
SLEEPING_SERVER = 2 * GB  # its CUDA context and graphs
SERVER_WORK = 2 * GB  # the activations and logits of one that is awake
GATHERED_PARAMETERS = 1e9  # those that ZeRO-3 keeps whole at a time, by DeepSpeed's default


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


@dataclass(frozen=True)
class Layout:
    """The settings that trade speed for memory, and leave the result as it is."""

    zero: int
    recompute: bool
    pack_tokens: int

    def __str__(self) -> str:
        return (
            f"train.zero={self.zero}, train.gradient_checkpointing={str(self.recompute).lower()} "
            f"and train.pack_tokens={self.pack_tokens}"
        )


@dataclass(frozen=True)
class Sampling:
    """What an online baseline holds besides the model that it trains."""

    solutions: int  # that one rank samples at once
    reference: bool
    value_model: bool
    engine_width: int = 0  # the bytes of a number in the engine that samples; 0 if the trained model does

    @classmethod
    def of(cls, recipe: Recipe) -> "Sampling":
        solutions = automatic.solutions_per_update(recipe.train, recipe.generate.samples) // recipe.train.ranks
        return cls(solutions, reference=bool(recipe.train.kl_weight), value_model=recipe.method == "ppo")

    def through(self, engine: EngineSettings) -> "Sampling":
        """A dtype of `auto` is taken for float32 on a CPU, and else for bf16."""
        wide = engine.dtype == "float32" or (engine.dtype, engine.device) == ("auto", "cpu")
        return replace(self, engine_width=4 if wide else 2)


@dataclass(frozen=True)
class Demand:
    """What is to be trained. A precision of `auto` is taken for bf16."""

    shape: Shape
    settings: TrainSettings
    lora: LoraSettings | None
    longest: int  # tokens of one pair or solution
    on_gpu: bool = True
    sampling: Sampling | None = None

    @property
    def _width(self) -> int:
        """The bytes of a number that is computed with."""
        return 4 if self.settings.precision == "fp32" else 2

    @property
    def _trained(self) -> int:
        shape = self.shape
        sides = 7 * shape.hidden + 2 * shape.query_width + 2 * shape.key_width + 3 * shape.all_inner
        return shape.layers * self.lora.rank * sides if self.lora else shape.parameters

    def _held_width(self, zero: int) -> int:
        """The bytes of a weight, as `weights.held_dtype` decides them."""
        return self._width if zero or (self.lora and self.on_gpu) else 4

    def _weights(self, zero: int) -> float:
        parameters, held = self.shape.parameters, self._held_width(zero)
        if zero == 3:
            return held * min(parameters / self.settings.ranks + GATHERED_PARAMETERS, parameters)
        cast = self._width if held > self._width else 0  # autocast keeps a copy for the backward pass
        return (held + cast) * parameters

    def _optimizer(self, zero: int) -> float:
        if not zero:  # the gradient and two moments; an adapter's own weights have not been counted yet
            return (12 + (4 + self._width if self.lora else 0)) * self._trained
        # A float32 copy, two moments, and the gradient in both precisions during the step.
        return 0 if self.settings.offload else (12 + 4 + self._width) * self._trained / self.settings.ranks

    def kept_for_a_token(self, zero: int) -> int:
        """The bytes that one layer keeps for the backward pass."""
        shape, width = self.shape, self._width
        norms = 2 * (4 + self._held_width(zero)) * shape.hidden
        # Each linear layer may keep a cast of its input. Under ZeRO there is no autocast, so an adapter's is float32.
        inputs = (4 if self.lora and zero else width) * (5 * shape.hidden + shape.query_width + shape.inner)
        return norms + inputs + width * (3 * shape.query_width + 6 * shape.key_width + 3 * shape.inner)

    def _activations(self, layout: Layout) -> float:
        shape, layer = self.shape, self.kept_for_a_token(layout.zero)
        tokens = layout.pack_tokens if self.longest <= layout.pack_tokens else BESIDE_A_LONG_PAIR * self.longest
        inputs = shape.layers * self._held_width(layout.zero) * shape.hidden
        whole_layers = 1 if layout.recompute else shape.layers
        # The layer that the backward pass is in has its gradients too.
        needed = tokens * ((whole_layers + 1) * layer + (inputs if layout.recompute else 0))
        if self.lora and shape.all_inner > shape.inner:  # an adapter on the experts is added to a copy of their weights
            needed += self._width * whole_layers * 3 * shape.hidden * shape.all_inner
        return needed

    def _cached_numbers(self, sampling: Sampling) -> int:
        return 2 * self.shape.layers * self.shape.key_width * sampling.solutions * self.longest

    def engine_bytes(self, sampling: Sampling) -> float:
        """What the engine takes when it wakes to sample."""
        numbers = self.shape.parameters + self._cached_numbers(sampling)
        return sampling.engine_width * numbers + (SERVER_WORK if self.on_gpu else 0)

    def _while_online(self, layout: Layout, sampling: Sampling) -> float:
        """Sampling, the value model's update and the policy's take turns, so the largest of them counts."""
        width = self._held_width(layout.zero)
        gathered = width * self.shape.parameters if layout.zero == 3 else 0
        turns = [self._activations(layout)]
        held = self._weights(layout.zero) if sampling.reference and not self.lora else 0
        if sampling.engine_width:
            merged = width * self.shape.parameters if self.lora else 0  # while the weights are written for the engine
            turns += [gathered + merged, self.engine_bytes(sampling)]
            held += SLEEPING_SERVER if self.on_gpu else 0
        else:
            turns.append(gathered + width * self._cached_numbers(sampling))
        if sampling.value_model:
            held += self._weights(zero=0) + self._optimizer(zero=0)
            turns.append(self._activations(Layout(0, False, layout.pack_tokens)))
        return held + max(turns)

    def bytes(self, layout: Layout) -> float:
        """Weights, gradients and Adam's state as ZeRO divides them, plus the activations of one micro-batch."""
        work = self._while_online(layout, self.sampling) if self.sampling else self._activations(layout)
        training = self._weights(layout.zero) + self._optimizer(layout.zero) + work
        loading = self._held_width(layout.zero) * self.shape.parameters  # before ZeRO divides the model
        return max(training, loading) + (OVERHEAD if self.on_gpu else HOST_OVERHEAD)
