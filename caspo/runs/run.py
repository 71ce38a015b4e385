"""A run: its recipe, its store, and where each stage's artifacts lie."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from caspo.core.errors import CaspoError
from caspo.core.plugins import source_digest
from caspo.core.records import Problem
from caspo.models.folders import model_identity
from caspo.recipe.schema import Recipe
from caspo.store.artifacts import Artifact, Job, Store

RECIPE_FILE = "recipe.json"
ROUND_STAGES = ("generate", "critique", "pair", "train", "validate")
STAGES = ("prepare", "sft", *ROUND_STAGES, "calibrate", "evaluate", "register", "report")
SHARDED_STAGES = ("generate", "critique", "evaluate")
# What shapes a model's solutions and their steps, whichever stage asks for them.
PROMPTING = ("prompt", "system", "chat_template_kwargs")
DECODING = ("seed", *PROMPTING, "data.rule", "steps", "confidence", "engine.dtype", "engine.context_length")
FORMER_MAX_LENGTH = 2048  # the default of train.max_length in runs that were stored while it had one


@dataclass(frozen=True)
class Run:
    recipe: Recipe
    store: Store
    only_shards: Sequence[int] | None = None  # this process's share, where several work on a stage

    @classmethod
    def open(cls, location: str) -> "Run":
        """A stored run, with the recipe that it last ran with."""
        store = Store(location)
        if (data := store.backend.read(RECIPE_FILE)) is None:
            raise CaspoError(f"{location} is not a run: it has no {RECIPE_FILE}. Give the folder that was --out.")
        store.find("prepare")  # refuses a newer format before its recipe is read
        return cls(Recipe.model_validate_json(data), store)

    @property
    def uri(self) -> str:
        return self.store.backend.uri()

    @property
    def max_length(self) -> int | None:
        """That of the recipe. With none there, a run that began under the former default goes on under it."""
        if self.recipe.train.max_length:
            return self.recipe.train.max_length
        begun = filter(None, map(self.store.peek, ("sft", "round-1/pair", "round-1/train")))
        limits = [artifact.manifest.settings.get("train.max_length") for artifact in begun]
        return FORMER_MAX_LENGTH if FORMER_MAX_LENGTH in limits else None

    def settings(self, *keys: str) -> dict[str, Any]:
        """For a stage's fingerprint. Whatever depends on the rule also depends on the checkers' source."""
        settings, data = self.recipe.values(*keys), self.recipe.data
        if "train.max_length" in keys:
            settings["train.max_length"] = self.max_length
        if "data" in keys or "data.rule" in keys:
            for key, reference in data.checkers.items():
                settings[f"source of {key}"] = source_digest(reference, data.checker_sources[key])
        return settings

    def problems(self, name: str) -> list[Problem]:
        """`train`, `validation`, or `test-` and a benchmark's name."""
        return list(self.store.require("prepare").read(name, Problem))

    @property
    def benchmarks(self) -> list[str]:
        return list(self.store.require("prepare").stats["tests"])

    @property
    def my_shards(self) -> list[int]:
        return list(range(self.recipe.shards) if self.only_shards is None else self.only_shards)

    def shard_of[Item](self, items: list[Item], shard: int) -> list[Item]:
        """Shards are consecutive, so reading them in order gives the same sequence for any number of them."""
        return items[len(items) * shard // self.recipe.shards : len(items) * (shard + 1) // self.recipe.shards]

    def shards(self, path: str) -> list[Artifact]:
        """Their records name problems by id, so something must still tie them to the problems in `prepare`."""
        found = [self.store.require(f"{path}/shard-{shard}") for shard in range(self.recipe.shards)]
        for shard in found:
            if shard.manifest.inputs and not any(map(self.store.peek, shard.manifest.inputs)):
                raise CaspoError(
                    f"{self.store.backend.uri(shard.path)} was made from {min(shard.manifest.inputs)}, which is gone, "
                    "so it cannot be matched with its problems. Restore that, or run again to redo it."
                )
        return found

    def read_shards[Item](self, path: str, name: str, kind: type[Item]) -> Iterator[Item]:
        return (record for artifact in self.shards(path) for record in artifact.read(name, kind))

    def solutions_path(self, round_: int) -> str:
        """Where a round's solutions lie, with their labels if they get any."""
        return f"round-{round_}/{'critique' if self.recipe.reviews_samples else 'generate'}"

    def model_artifact(self, round_: int) -> Artifact | None:
        """None for round 0 without SFT, whose model is the recipe's own."""
        if round_:
            return self.store.require(f"round-{round_}/train")
        return self.store.require("sft") if self.recipe.sft.problems else None

    def model(self, round_: int) -> str:
        artifact = self.model_artifact(round_)
        return artifact.uri if artifact else self.recipe.model

    def job_with_model(self, path: str, round_: int, settings: dict[str, Any], inputs: Iterable[Artifact]) -> Job:
        """A job whose result also depends on the model of `round_`."""
        if artifact := self.model_artifact(round_):
            return self.store.job(path, settings, [*inputs, artifact])
        return self.store.job(path, settings | {"model": model_identity(self.recipe.model)}, inputs)
