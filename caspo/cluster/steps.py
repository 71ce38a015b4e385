"""The steps of a run, in the order of Algorithm 1, and what each asks of the cluster."""

from dataclasses import dataclass

from caspo.cluster.site import Size
from caspo.critics.critic import critic_of
from caspo.recipe.engine import EngineSettings
from caspo.recipe.schema import Recipe
from caspo.runs.run import ROUND_STAGES, SHARDED_STAGES

# Each stage's image, and its entry in the chart's `resources`.
_HOMES: dict[str, tuple[str, Size]] = {
    "prepare": ("core", "core"),
    "sft": ("train", "train"),
    "generate": ("generate", "engine"),
    "critique": ("critic", "engine"),
    "pair": ("core", "core"),
    "train": ("train", "train"),
    "validate": ("evaluate", "engine"),
    "calibrate": ("evaluate", "engine"),
    "evaluate": ("evaluate", "engine"),
    "register": ("core", "core"),
    "report": ("core", "core"),
}


@dataclass(frozen=True)
class Step:
    stage: str
    round: int | None = None

    def __str__(self) -> str:
        return self.stage if self.round is None else f"{self.stage}-{self.round}"

    @classmethod
    def named(cls, name: str) -> "Step":
        stage, _, number = name.partition("-")
        return cls(stage, int(number) if number else None)

    @property
    def image(self) -> str:
        return _HOMES[self.stage][0]

    @property
    def size(self) -> Size:
        return _HOMES[self.stage][1]

    @property
    def is_sharded(self) -> bool:
        return self.stage in SHARDED_STAGES

    @property
    def trains(self) -> bool:
        """Its pods work as one, so none can go on without the others."""
        return self.size == "train"


OPENING = [Step("prepare"), Step("sft"), Step("validate", 0)]
CLOSING = [Step("calibrate"), Step("evaluate"), Step("register"), Step("report")]
LATER_ROUNDS = "later-rounds"  # the task that runs those which the graph does not draw
OF_AN_EVALUATION = [Step("prepare"), Step("evaluate"), Step("report")]


def of_rounds(first: int, last: int) -> list[Step]:
    return [Step(stage, number) for number in range(first, last + 1) for stage in ROUND_STAGES]


def why_not_needed(step: Step, recipe: Recipe) -> str | None:
    if step.round and step.round > recipe.rounds:
        return f"rounds is {recipe.rounds}"
    reasons = {
        "sft": not recipe.sft.problems and "the recipe has no warm-up",
        "generate": recipe.online and f"{recipe.method} samples while it trains",
        "critique": (recipe.forking and "forks label the steps as they are generated")
        or (not recipe.reviews_samples and f"{recipe.method} labels no steps"),
        "pair": recipe.online and f"{recipe.method} trains on no pairs",
        "calibrate": not recipe.calibrate.problems and "calibrate.problems is 0",
        "register": not recipe.tracking.register_as and "the model is not to be registered",
    }
    return reasons.get(step.stage) or None


def needed_stages(recipe: Recipe) -> list[Step]:
    """A step of each stage that a run of the recipe has."""
    steps = [step for step in [*OPENING, *of_rounds(1, 1), *CLOSING] if not why_not_needed(step, recipe)]
    return list({step.stage: step for step in steps}.values())


def _engine_gpus(engine: EngineSettings) -> int:
    return 0 if engine.url or engine.device == "cpu" else engine.tensor_parallel * engine.data_parallel


def engines_of(step: Step, recipe: Recipe) -> list[EngineSettings]:
    if step.stage == "critique":
        return list(critic_of(recipe).engines())
    return [recipe.engine] if step.size == "engine" else []


def gpus_per_pod(step: Step, recipe: Recipe) -> int:
    if step.trains:
        return 0 if recipe.train.device == "cpu" else recipe.train.ranks // recipe.train.nodes
    return max(map(_engine_gpus, engines_of(step, recipe)), default=0)
