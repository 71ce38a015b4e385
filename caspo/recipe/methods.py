"""What a training method declares. There are three kinds, by what they learn from."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from caspo.core.plugins import load_object
from caspo.core.records import Pair, Solution
from caspo.recipe.builtin import METHODS


@dataclass(frozen=True, kw_only=True)
class Method:
    preset: dict[str, Any] = field(default_factory=dict)  # the settings that naming it brings with it
    has_rejected_side: bool = True  # without one, there can be no DPO term


@dataclass(frozen=True, kw_only=True)
class StepwiseMethod(Method):
    """A critic labels each solution's steps, and the labels give the pairs."""


@dataclass(frozen=True)
class Pairing:
    """What a method needs, besides the solutions, to make a round's pairs."""

    seed: int
    max_length: float  # infinite for no limit
    is_sound: Callable[[Solution], bool]  # right, and not by luck as far as can be told
    outcomes: Counter[str]  # where it counts what became of each problem


@dataclass(frozen=True, kw_only=True)
class WholeSolutionMethod(Method):
    """Its pairs come from the final answers of each problem's samples."""

    pairs: Callable[[Iterable[Solution], Pairing], Iterator[Pair]]
    self_taught: bool = False  # it learns only from right solutions, which stay right from round to round


@dataclass(frozen=True, kw_only=True)
class OnlineMethod(Method):
    """It samples as it trains, and needs no pairs."""

    reward: Callable[[bool, bool], float]  # from whether a solution is right, and whether it has a box
    # A function from the starting model and the recipe to TRL's config and trainer classes. By reference, so that
    # reading a recipe does not import TRL.
    algorithm: str
    settings: tuple[str, ...] = ()  # of its own, for the training stage's fingerprint


def method_named(name: str) -> Method:
    method: Method = load_object(METHODS[name])
    return method


def preset_of(name: Any) -> dict[str, Any]:
    """Empty for what is no method's name, which the schema then refuses."""
    return method_named(name).preset if str(name) in METHODS else {}
