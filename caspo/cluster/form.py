"""The pipelines' forms. Their parameters, their help and the preflight's input are all made from these classes."""

import json
import re
import shlex
from typing import Any

from pydantic import Field

from caspo.core.errors import CaspoError
from caspo.recipe.base import Settings
from caspo.registry.margin import MARGIN, MARGIN_HELP

# The recipe's setting that a field stands for.
_KEYS = {
    "model": "model",
    "train_data": "data.train",
    "benchmarks": "data.test",
    "strategies": "evaluate.strategies",
    "critic": "critic.kind",
    "rounds": "rounds",
    "shards": "shards",
    "experiment": "tracking.experiment",
    "register_as": "tracking.register_as",
}


def _field(default: Any, meaning: str) -> Any:
    return Field(default, description=meaning)


class RunForm(Settings):
    """An empty or zero field keeps what the recipe says."""

    recipe: str = _field("", "A shipped recipe's name, or the `s3://` URI of your own")
    model: str = _field("", "A hub id, an `s3://` folder or `models:/NAME@ALIAS`")
    benchmarks: str = _field("", "Test sets, separated by commas: names, hub ids or `s3://` files")
    strategies: str = _field("", "How to answer them, such as `greedy,cat`")
    shards: int = _field(0, "Parts into which the problems are cut. Workers share them, and a finished one is kept")
    gpus: int = _field(0, "GPUs for each GPU pod")
    experiment: str = _field("", "The MLflow experiment")
    out: str = _field("", "An `s3://` prefix. By default it is named after the settings and the data")
    overrides: str = _field("", "Any other settings, such as `train.beta=0.2 seed=1`. Quote a value that has spaces")

    def settings(self) -> list[str]:
        words = shlex.shlex(self.overrides, posix=True)
        # A backslash is LaTeX here, not an escape.
        words.whitespace_split, words.escape, words.commenters = True, "", ""
        try:
            overrides = list(words)
        except ValueError:
            raise CaspoError(f"overrides has a quotation mark that is never closed: {self.overrides}") from None
        fields = {key: str(getattr(self, name, "") or "").strip() for name, key in _KEYS.items()}
        return [f"{key}={value}" for key, value in fields.items() if value] + overrides


class TrainingForm(RunForm):
    train_data: str = _field("", "Problems with answers: a name, a hub id or an `s3://` file")
    critic: str = _field("", "Who labels the steps: `forks`, `judge`, `rollout`, `reference` or `prm`")
    rounds: int = _field(0, "Rounds of training")
    nodes: int = _field(0, "Pods that train together, each with `gpus` GPUs")
    register_as: str = _field("", "The model's name in the MLflow registry. By default the recipe's")


class PromotionForm(Settings):
    name: str = Field(description="The model's name in the MLflow registry")
    margin: float = _field(MARGIN, MARGIN_HELP.removesuffix("."))
    rollback: bool = _field(False, "Give the alias back to the former champion instead")
    from_version: int = _field(0, "With `rollback`, to go further back: the champion to take back")


def as_parameter(value: Any) -> str:
    """JSON that is safe from Kubernetes' `$` and Argo's `{{` substitutions."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.replace("$", r"\u0024").replace("{{", r"{\u007b")


def _as_field(option: re.Match[str]) -> str:
    key, value = option["key"], option["value"] or ""
    if fields := [name for name, its_key in _KEYS.items() if its_key == key]:
        return fields[0] + value
    return f"the override {key}{value}"


def in_the_forms_words(message: str) -> str:
    """On one line, and with fields where the command line has options."""
    message = re.sub(r"(?<=\S)( --set \S+=\S+) (?=--set )", r"\1 and ", " ".join(message.split()))
    message = re.sub(r"--set (?P<key>[^\s=:]+)(?P<value>=\S*)?", _as_field, message)
    message = re.sub(r"`caspo promote \S+`", "caspo-promote", message)
    return re.sub(r"--out\b", "`out`", re.sub(r"--from ", "from_version=", message))
