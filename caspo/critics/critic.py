"""What a critic declares. Stages, the doctor, the cluster's plan and the export ask it, and never go by its name."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from caspo.core.plugins import load_object
from caspo.core.records import Solution
from caspo.critics.desk import Desk, Group
from caspo.recipe.builtin import CRITICS
from caspo.recipe.critic import CriticTraits
from caspo.recipe.engine import EngineSettings
from caspo.recipe.schema import Recipe


@dataclass(frozen=True)
class OwnModel:
    """A second model, which a critic loads."""

    name: str
    engine: EngineSettings
    engine_key: str  # where the recipe has `engine`
    reserved_tokens: int = 0  # of its context, for what is neither the problem nor the steps
    remedy: str = "Choose a model with a longer context."


@dataclass(frozen=True)
class Reviews:
    groups: list[list[Solution]]  # labelled, in the order in which they were given
    replies: list[Any] = field(default_factory=list)  # dataclasses with a `sample` and a `step`

    @property
    def solutions(self) -> list[Solution]:
        return [solution for group in self.groups for solution in group]


class Critic(CriticTraits):
    uses_policy = False  # whether it has the model under training write more
    keeps_replies = False  # whether its reviews come with what it said
    remedy: str | None = None  # for a round in which it could judge hardly any step

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe

    def fingerprint(self) -> dict[str, Any]:
        """Whatever of its own decides the labels. A stage that was made with other values is not reused."""
        return {}

    def own_model(self) -> OwnModel | None:
        return None

    def engines(self) -> list[EngineSettings]:
        """Those that it opens, one at a time."""
        engines = [self.recipe.engine] if self.uses_policy else []
        return [*engines, own.engine] if (own := self.own_model()) else engines

    def readiness(self) -> str | None:
        """A line for the doctor on what else it needs."""
        return None

    def description(self, code: Callable[[str], str]) -> str:
        """How its labels came about, in Markdown, for an exported data set's card. `code` sets a model's name."""
        raise NotImplementedError

    async def review(self, desk: Desk, groups: list[Group], title: str) -> Reviews:
        raise NotImplementedError


def critic_of(recipe: Recipe) -> Critic:
    critic: Critic = load_object(CRITICS.get(recipe.critic.kind, recipe.critic.kind))(recipe)
    return critic


def description_of(recipe: Recipe, code: Callable[[str], str]) -> str:
    """A user's critic is only named, since reading a stored run must not run the code that it names."""
    if recipe.critic.kind in CRITICS:
        return critic_of(recipe).description(code)
    return f"The critic {code(recipe.critic.kind)} labelled the steps."
