"""Every setting, with its bounds and default. docs/recipes.md explains them."""

import re
from functools import reduce
from operator import attrgetter
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from caspo.core.plugins import load_object, names_code
from caspo.recipe.base import Location, Settings, Share, optional
from caspo.recipe.builtin import CRITICS, METHODS, STRATEGIES
from caspo.recipe.critic import CriticSettings, CriticTraits
from caspo.recipe.data import DataSettings
from caspo.recipe.engine import EngineSettings
from caspo.recipe.methods import Method, OnlineMethod, StepwiseMethod, WholeSolutionMethod, method_named
from caspo.recipe.prompts import PAPER_PROMPT
from caspo.recipe.references import without_folders
from caspo.recipe.template import TemplateOptions

Rate = PositiveFloat | Literal["auto"]
Threshold = Annotated[float, Field(ge=0, le=1)] | Literal["auto"]


def _known_strategy(name: str) -> str:
    built_in = not name.endswith("@K") and re.sub(r"@[1-9]\d*$", "@K", name) in STRATEGIES
    if not built_in and not names_code(name):
        raise ValueError(
            f"there is no strategy {name!r}; choose from {', '.join(STRATEGIES)}, "
            "or name your own as FILE.py:NAME or MODULE:NAME"
        )
    return name


def _known_method(name: str) -> str:
    if name not in METHODS:
        raise ValueError(f"choose from {', '.join(METHODS)}")
    return name


def _zero_stage(stage: int) -> int:
    if stage not in (0, 2, 3):
        raise ValueError("choose 0, 2 or 3")
    return stage


StrategyName = Annotated[str, AfterValidator(_known_strategy)]


class StepSettings(Settings):
    delimiter: Literal["blank-line", "line"] = "blank-line"
    max_tokens: Annotated[int, Field(ge=2)] = 256

    @property
    def separator(self) -> str:
        return "\n" if self.delimiter == "line" else "\n\n"


class ConfidenceSettings(Settings):
    step: Literal["entropy", "probability"] = "entropy"
    path: Literal["product", "mean"] = "product"
    fitted: bool = optional(True)  # a calibrated model answers with its fitted confidence, in place of those two


class CalibrateSettings(Settings):
    problems: NonNegativeInt = 1000  # training problems on which confidence is fitted; 0 skips the stage
    paths: Annotated[int, Field(ge=2)] = 4  # for each: the greedy solution and its likeliest forks


class SftSettings(Settings):
    problems: NonNegativeInt = 0  # worked solutions to warm up on; 0 skips the stage
    learning_rate: Rate = "auto"
    batch_size: PositiveInt = 64
    epochs: PositiveInt = 1


class GenerateSettings(Settings):
    samples: PositiveInt = 4
    # One for each round; the last one repeats.
    temperatures: list[NonNegativeFloat] = Field(default=[0.7], min_length=1)
    top_p: Share = 1.0
    max_tokens: PositiveInt = 2048
    budget: PositiveInt | None = None  # generated tokens, divided among the rounds; by default no limit

    def temperature(self, round_: int) -> float:
        return self.temperatures[min(round_, len(self.temperatures)) - 1]


class PairSettings(Settings):
    threshold: Threshold = "auto"
    quantile: Annotated[float, Field(gt=0, le=0.5)] = 0.25
    rejected: Literal["step", "token"] = "step"
    drop_correct_alternatives: bool = True
    tails: bool = True  # the likelihood term also covers the rest of the right solution, where that is known


class LoraSettings(Settings):
    rank: PositiveInt = 16
    alpha: PositiveFloat = 32


class TrainSettings(Settings):
    """`caspo.recipe.automatic` gives each `auto` its value, and `caspo.training.layout` those that follow memory."""

    learning_rate: Rate = "auto"
    beta: PositiveFloat = 1.0
    dpo_weight: NonNegativeFloat = 0.03
    nll_weight: NonNegativeFloat = 1.0
    kl_weight: NonNegativeFloat = 0.0  # for the online baselines
    engine_sampling: bool = optional(True)  # the online baselines sample through an engine, where one has room
    # Pairs per update over all ranks; for the online baselines, solutions.
    batch_size: PositiveInt | Literal["auto"] = "auto"
    replay: NonNegativeInt = 1  # earlier rounds whose pairs are trained on again, with forks or rejection sampling
    epochs: PositiveInt = 1
    warmup: Annotated[float, Field(ge=0, lt=1)] = 0.1
    max_grad_norm: PositiveFloat = 1.0
    max_length: PositiveInt | None = None  # a longer pair is dropped and counted; by default the context is the limit
    pack_tokens: PositiveInt | Literal["auto"] = "auto"  # tokens per micro-batch
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    precision: Literal["auto", "fp32", "bf16", "fp16"] = "auto"  # auto: bf16 where the hardware has it, else fp32
    gradient_checkpointing: bool | Literal["auto"] = "auto"
    ranks: PositiveInt = 1  # over all nodes
    nodes: PositiveInt = optional(1)
    zero: Annotated[int, AfterValidator(_zero_stage)] | Literal["auto"] = "auto"  # DeepSpeed's; 0 is plain PyTorch
    offload: bool = False
    lora: LoraSettings | Literal["auto"] | None = "auto"
    checkpoint_minutes: NonNegativeFloat = 15

    @property
    def _needs_deepspeed(self) -> bool:
        return self.ranks > 1 or self.offload or self.precision == "fp16"

    @property
    def sharded(self) -> bool:
        """Whether DeepSpeed trains. Memory plays no part in this, since it decides whether `lora: auto` is on."""
        return self._needs_deepspeed if self.zero == "auto" else self.zero > 0

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self._needs_deepspeed and not self.sharded:
            raise ValueError("several ranks, offload and fp16 need DeepSpeed: set train.zero to auto, 2 or 3")
        if self.ranks % self.nodes:
            raise ValueError(f"ranks ({self.ranks}) counts those of all nodes: give a multiple of nodes ({self.nodes})")
        if not self.dpo_weight and not self.nll_weight:
            raise ValueError("dpo_weight and nll_weight are both 0, which leaves no loss")
        return self


class PpoSettings(Settings):
    value_rate: PositiveFloat = 1.0  # the value model's learning rate, as a multiple of the policy's
    gae_lambda: Annotated[float, Field(ge=0, le=1)] = 0.95


class SearchSettings(Settings):
    paths: PositiveInt = 10  # K
    threshold: Threshold = "auto"  # per step: a path of t steps is pruned under threshold ** t
    min_odds: Share = 0.05  # a branch less likely than this, against the greedy path, is not opened
    sharpness: NonNegativeFloat = 1.0  # the power of confidence in a path's vote
    miscalculation: Share = 0.01  # a step with a false calculation multiplies its path's confidence by this; 1 is off
    sure: Share = optional(0.7)  # with fitted confidence, the search stops at an answer that has this much
    max_error: Annotated[float, Field(gt=0, lt=1)] | None = optional(None)  # among answered questions, by abstaining


class EvaluateSettings(Settings):
    strategies: list[StrategyName] = Field(default=["greedy", "self-consistency", "cat"])
    extra: dict[str, list[StrategyName]] = Field(default_factory=dict)  # more strategies for single benchmarks
    samples: PositiveInt = 10
    temperature: PositiveFloat = 0.7
    top_p: Share = 1.0
    max_tokens: PositiveInt = 2048
    window: PositiveInt = 64  # tokens over which deepconf averages confidence


class TrackingSettings(Settings):
    enabled: bool = True  # the server is MLFLOW_TRACKING_URI, or mlflow.db in the working folder
    experiment: str = "caspo"
    register_as: Annotated[str, Field(pattern=r"^[\w.-]+$")] | None = None  # a name in the MLflow registry


class Recipe(Settings):
    name: Annotated[str, Field(pattern=r"^[\w.-]+$")] = "run"
    model: Location
    method: Annotated[str, AfterValidator(_known_method)] = "caspo"
    seed: NonNegativeInt = 42
    rounds: NonNegativeInt = 3
    shards: PositiveInt = 1
    prompt: Annotated[str, Field(pattern=r"\{question\}")] = PAPER_PROMPT
    system: str | None = optional(None)  # the system turn, for problems that have none of their own
    chat_template_kwargs: TemplateOptions = optional({})
    data: DataSettings = DataSettings()
    engine: EngineSettings = EngineSettings()
    steps: StepSettings = StepSettings()
    confidence: ConfidenceSettings = ConfidenceSettings()
    sft: SftSettings = SftSettings()
    generate: GenerateSettings = GenerateSettings()
    critic: CriticSettings = CriticSettings()
    pairs: PairSettings = PairSettings()
    train: TrainSettings = TrainSettings()
    ppo: PpoSettings = PpoSettings()
    calibrate: CalibrateSettings = CalibrateSettings()
    search: SearchSettings = SearchSettings()
    evaluate: EvaluateSettings = EvaluateSettings()
    tracking: TrackingSettings = TrackingSettings()

    def values(self, *keys: str) -> dict[str, Any]:
        """By dotted key, as JSON. An optional setting that is at its default is left out."""
        found, dumped = {}, without_folders(self.model_dump(mode="json"))
        for key in keys:
            attrgetter(key)(self)  # a key that is no setting must not pass for an optional one
            *groups, name = key.split(".")
            if name in (group := reduce(dict.__getitem__, groups, dumped)):
                found[key] = group[name]
        return found

    @property
    def training_method(self) -> Method:
        return method_named(self.method)

    @property
    def online(self) -> bool:
        return isinstance(self.training_method, OnlineMethod)

    @property
    def stepwise(self) -> bool:
        return isinstance(self.training_method, StepwiseMethod)

    @property
    def critic_kind(self) -> str | None:
        """None if no step is ever reviewed."""
        return self.critic.kind if self.rounds and self.stepwise else None

    @property
    def critic_traits(self) -> type[CriticTraits]:
        return load_object(CRITICS[self.critic.kind]) if self.critic_kind in CRITICS else CriticTraits

    @property
    def forking(self) -> bool:
        """Whether forks label the steps, which happens as they are generated."""
        return self.critic_traits.while_generating

    @property
    def reviews_samples(self) -> bool:
        """Whether a critic labels sampled solutions, in a stage of its own."""
        return bool(self.critic_kind) and not self.forking

    @property
    def self_taught(self) -> bool:
        """Whether it learns from whole right solutions of its own, which stay right from round to round."""
        method = self.training_method
        return method.self_taught if isinstance(method, WholeSolutionMethod) else self.forking

    @property
    def needs_right_solutions(self) -> bool:
        return bool(self.rounds) and not self.critic_traits.from_worked_solutions

    @property
    def round_budget(self) -> int | None:
        return max(self.generate.budget // self.rounds, 1) if self.generate.budget and self.rounds else None

    @model_validator(mode="after")
    def _suits_the_method(self) -> Self:
        samples, train = self.generate.samples, self.train
        if not self.training_method.has_rejected_side and train.dpo_weight:
            raise ValueError(f"{self.method} has no DPO term: set train.dpo_weight to 0, or method to caspo")
        if not self.stepwise and (samples < 2 or not all(self.generate.temperatures)):
            raise ValueError(
                f"{self.method} compares samples: it needs generate.samples over 1, at temperatures over 0"
            )
        if self.generate.budget and self.critic_traits.spends_tokens:
            raise ValueError(
                f"generate.budget cannot hold the tokens of the {self.critic_kind} critic: "
                "set it to null, and limit the rounds with data.per_round"
            )
        if (
            self.online
            and train.batch_size != "auto"
            and (train.batch_size % samples or train.batch_size % train.ranks)
        ):
            raise ValueError(
                f"{self.method} needs a train.batch_size that generate.samples ({samples}) "
                f"and train.ranks ({train.ranks}) both divide"
            )
        return self
