"""One component for each `caspo stage`.

They pass URIs and not KFP artifacts, which the launcher would download whole into every pod. `gpus` is an input
only so that the compiler carries it into loops and conditions, where the pod's GPU limit reads it.
"""

from typing import Any

from kfp import dsl


def _stage(name: str, image: str, recipe: str, out: str, *options: Any) -> dsl.ContainerSpec:
    return dsl.ContainerSpec(image=image, command=["caspo", "stage", name], args=[recipe, "--out", out, *options])


@dsl.container_component
def prepare(recipe: str, out: str) -> dsl.ContainerSpec:
    """Reads the problems and sets validation and test problems aside."""
    return _stage("prepare", "core", recipe, out)


@dsl.container_component
def sft(recipe: str, out: str, gpus: str) -> dsl.ContainerSpec:
    """Warms the model up on worked solutions."""
    return _stage("sft", "train", recipe, out)


@dsl.container_component
def generate(recipe: str, out: str, number: int, shard: str, gpus: str) -> dsl.ContainerSpec:
    """Samples solutions, with each step's entropy."""
    return _stage("generate", "generate", recipe, out, "--round", number, "--shard", shard)


@dsl.container_component
def critique(recipe: str, out: str, number: int, shard: str, gpus: str) -> dsl.ContainerSpec:
    """Labels steps, and corrects the first wrong one."""
    return _stage("critique", "critic", recipe, out, "--round", number, "--shard", shard)


@dsl.container_component
def pair(recipe: str, out: str, number: int) -> dsl.ContainerSpec:
    """Makes preference pairs of wrong and unsure steps."""
    return _stage("pair", "core", recipe, out, "--round", number)


@dsl.container_component
def train(recipe: str, out: str, number: int, gpus: str) -> dsl.ContainerSpec:
    """Trains on the round's pairs."""
    return _stage("train", "train", recipe, out, "--round", number)


@dsl.container_component
def validate(recipe: str, out: str, number: int, gpus: str) -> dsl.ContainerSpec:
    """Scores the round's model on the validation problems."""
    return _stage("validate", "evaluate", recipe, out, "--round", number)


@dsl.container_component
def calibrate(recipe: str, out: str, gpus: str) -> dsl.ContainerSpec:
    """Fits the best round's confidence to the outcomes of its own solutions."""
    return _stage("calibrate", "evaluate", recipe, out)


@dsl.container_component
def evaluate(recipe: str, out: str, shard: str, gpus: str) -> dsl.ContainerSpec:
    """Answers the test sets, with CaT and the recipe's other strategies."""
    return _stage("evaluate", "evaluate", recipe, out, "--shard", shard)


@dsl.container_component
def register(recipe: str, out: str) -> dsl.ContainerSpec:
    """Registers the best round in MLflow as the candidate."""
    return _stage("register", "core", recipe, out)
