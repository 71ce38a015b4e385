"""Which round to build on and which is best. Only validation problems decide."""

from dataclasses import dataclass, replace
from typing import Any

from caspo.models.best_round import best_of, validations
from caspo.runs.run import Run
from caspo.store.artifacts import Artifact


@dataclass(frozen=True)
class Round:
    number: int
    validation: Artifact

    @property
    def result(self) -> dict[str, Any]:
        return dict(self.validation.stats["result"])

    @property
    def accepted(self) -> bool:
        """False if it is clearly worse than the round that it started from."""
        return bool(self.validation.stats["accepted"])

    @property
    def solution_tokens(self) -> float:
        """The mean length of its solutions."""
        return max(float(self.result["solution_tokens"]), 1.0)


def stop_reason(run: Run, before: int) -> str | None:
    """Why the run ended, if a round before this one had no pairs."""
    for number in range(1, 1 if run.recipe.online else before):
        artifact = run.store.find(f"round-{number}/pair")
        if artifact and artifact.stats["stop"]:
            return str(artifact.stats["stop"])
    return None


def ended_before(run: Run, round_: int) -> bool:
    return stop_reason(run, round_) is not None


def rounds(run: Run, before: int | None = None) -> list[Round]:
    """The validated rounds from 0, which must all be finished unless the run ended early."""
    numbers = range(run.recipe.rounds + 1 if before is None else before)
    return [
        Round(number, run.store.require(f"round-{number}/validate"))
        for number in numbers
        if not ended_before(run, number + 1)
    ]


def start_of(run: Run, round_: int) -> Round:
    """The sampler and the reference of `round_`: the last round before it that was accepted."""
    return [each for each in rounds(run, round_) if each.accepted][-1]


def rounds_so_far(run: Run) -> list[Round]:
    """As `rounds`, of a run that may be unfinished."""
    return [Round(number, each) for number, each in enumerate(validations(run.store, run.recipe.rounds))]


def up_to(run: Run, round_: int) -> Run:
    """The run as it was when that round had been validated."""
    return replace(run, recipe=run.recipe.model_copy(update={"rounds": round_}))


def best_round(run: Run) -> Round:
    validated = rounds(run)
    return validated[best_of([each.validation for each in validated])]
