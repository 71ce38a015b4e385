"""What a critic declares. Stages, the doctor, the cluster's plan and the export ask it, and never go by its name."""

import difflib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar, get_args

from pydantic import BaseModel, ValidationError

from caspo.core.blame import blaming
from caspo.core.errors import CaspoError
from caspo.core.plugins import load_object, source_digest
from caspo.core.records import Label, Solution
from caspo.critics.desk import Desk, Group
from caspo.models.folders import model_identity
from caspo.recipe.base import Settings
from caspo.recipe.builtin import CRITICS
from caspo.recipe.critic import CriticTraits
from caspo.recipe.engine import EngineSettings
from caspo.recipe.schema import Recipe


@dataclass(frozen=True)
class OwnModel:
    """A second model, which a critic loads."""

    name: str
    engine: EngineSettings = field(default_factory=EngineSettings)  # its device, precision and number of GPUs
    engine_key: str | None = None  # where the recipe has `engine`, if a cluster may spread it over more GPUs
    reserved_tokens: int = 0  # of its context, for what is neither the problem nor the steps
    remedy: str = "Choose a model with a longer context."


@dataclass(frozen=True)
class Reviews:
    groups: list[list[Solution]]  # labelled, in the order in which they were given
    replies: list[Any] = field(default_factory=list)  # dataclasses with a `sample` and a `step`

    @property
    def solutions(self) -> list[Solution]:
        return [solution for group in self.groups for solution in group]


def _validated(model: type[BaseModel], given: dict[str, Any], kind: str) -> BaseModel:
    """An unknown key is refused, whatever the model's own configuration allows."""
    try:
        return model.model_validate(given, extra="forbid")
    except ValidationError as error:
        # A misspelt key also shows as a missing one, and the misspelling is the cause.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    key, known = ".".join(["critic.options", *map(str, first["loc"])]), list(model.model_fields)
    if first["type"] != "extra_forbidden":
        raise CaspoError(f"{key}, for the critic {kind}: {first['msg'].removeprefix('Value error, ')}.")
    if not known:
        raise CaspoError(f"{key} is set, but the critic {kind} has no options. Remove it, or set critic.options=null.")
    close = difflib.get_close_matches(str(first["loc"][0]), known, n=1) if len(first["loc"]) == 1 else []
    hint = f"Did you mean {close[0]}?" if close else f"Its options are: {', '.join(known)}."
    raise CaspoError(f"{key} is not an option of the critic {kind}. {hint}")


class Critic(CriticTraits):
    """Making one must be cheap, since the doctor and the cluster's plan do so only to ask it questions."""

    Options: ClassVar[type[BaseModel]] = Settings  # what `critic.options` may hold; by default nothing
    uses_policy = False  # whether it has the model under training write more
    uses_rollouts = False  # whether `critic.rollouts` decides its result
    keeps_replies = False  # whether its reviews come with what it said
    confirms = False  # whether its reviews still need `confirm`, for which it puts its own model away
    # Whether every model that it runs is an engine of the desk's. It is then also given several shards at once.
    uses_engines_alone = False
    remedy: str | None = None  # for a round in which it could judge hardly any step

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.options: Any = _validated(self.Options, recipe.critic.options, recipe.critic.kind)

    @property
    def title(self) -> str:
        return f"The critic {self.recipe.critic.kind}"

    def check(self) -> None:
        """Raises if it could not work. It is called before any stage, and should load no weights."""

    def fingerprint(self) -> dict[str, Any]:
        """What decides the labels, besides its options and source. A stage made with other values is not reused."""
        return {"critic.model": model_identity(own.name)} if (own := self.own_model()) else {}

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

    async def confirm(self, desk: Desk, groups: list[Group], replies: list[Any], title: str) -> Reviews:
        """The final reviews, from the solutions and replies that `review` gave."""
        raise NotImplementedError


def critic_of(recipe: Recipe) -> Critic:
    from caspo.critics.text import FunctionCritic  # which is built on this module

    kind = recipe.critic.kind
    found = load_object(CRITICS.get(kind, kind))
    if kind in CRITICS:
        critic: Critic = found(recipe)
        return critic
    with blaming(f"The critic {kind}", "to start"):
        if not isinstance(found, type):
            return FunctionCritic(recipe, found)
        if not issubclass(found, Critic) or found.review is Critic.review:
            raise CaspoError("a class must extend TextCritic, or extend Critic and define `review`.")
        return found(recipe)


def fingerprint_of(critic: Critic) -> dict[str, Any]:
    """A user's critic is known by its name and source, so its file may move. A field with `exclude` is left out."""
    kind = critic.recipe.critic.kind
    found = {"critic.kind": kind, "critic.options": critic.options.model_dump(mode="json")}
    if critic.uses_rollouts:
        found |= critic.recipe.values("critic.rollouts")
    if kind not in CRITICS:
        found |= {"critic.kind": kind.rpartition(":")[2], "critic.source": source_digest(kind)}
    return found | critic.fingerprint()


def _outline(groups: list[list[Solution]]) -> list[list[tuple[str, int, int]]]:
    return [[(each.problem_id, each.sample, len(each.steps)) for each in group] for group in groups]


async def labels_by(critic: Critic, desk: Desk, groups: list[Group], title: str) -> Reviews:
    """A user's critic must return what it was given, with labels, since later stages rely on that."""
    if critic.recipe.critic.kind in CRITICS:
        return await critic.review(desk, groups, title)
    with blaming(critic.title, f"in {title}"):
        reviews = await critic.review(desk, groups, title)
        if not isinstance(reviews, Reviews) or _outline(reviews.groups) != _outline([group for _, group in groups]):
            raise CaspoError("`review` must return Reviews, with every solution and step in the order given.")
    for solution in reviews.solutions:
        with blaming(critic.title, f"on problem {solution.problem_id}"):
            for label in (each for step in solution.steps for each in (step.label, step.alternative_label)):
                if label not in (*get_args(Label), None):
                    raise CaspoError(f"{label!r} is not a label. Give one of: {', '.join(get_args(Label))}.")
    return reviews


async def reviews_by(critic: Critic, desk: Desk, groups: list[Group], title: str) -> Reviews:
    """All of the critic's work on these groups."""
    reviews = await labels_by(critic, desk, groups, title)
    if not critic.confirms:
        return reviews
    await desk.put_away()
    labelled = [(problem, solutions) for (problem, _), solutions in zip(groups, reviews.groups, strict=True)]
    return await critic.confirm(desk, labelled, reviews.replies, title)


def description_of(recipe: Recipe, code: Callable[[str], str]) -> str:
    """A user's critic is only named, since reading a stored run must not run the code that it names."""
    if recipe.critic.kind in CRITICS:
        return critic_of(recipe).description(code)
    return f"The critic {code(recipe.critic.kind)} labelled the steps."
