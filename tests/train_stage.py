"""Runs the train stage alone, on made-up pairs."""

import torch
from safetensors.torch import load_file

from caspo.recipe.load import load_recipe
from caspo.runs.run import Run
from caspo.stages.sequence import run_stage
from caspo.store.artifacts import Store
from tests.tiny import plain_model, random_pairs

# Trees of unequal size, several micro-batches on each rank, and some rank left with none of its own.
PAIRS = random_pairs(7)
COMMON = [
    "sft.problems=0",
    "tracking.enabled=false",
    "train.device=cpu",
    "train.precision=fp32",
    "train.learning_rate=1e-3",
    "train.batch_size=6",
    "train.beta=0.1",
    "train.dpo_weight=1",
    "train.nll_weight=5",
]


def ready_to_train(folder, model, *overrides):
    run = Run(load_recipe("smoke", [f"model={model}", *COMMON, *overrides]), Store(str(folder)))
    with run.store.job("round-0/validate", {}).drafting() as draft:
        draft.stats = {"accepted": True}
    with run.store.job("round-1/pair", {}).drafting() as draft:
        draft.write("pairs", PAIRS)
        draft.stats = {"stop": None}
    return run


def trained(folder, model, *overrides):
    run = ready_to_train(folder, model, *overrides)
    run_stage(run, "train", 1)
    return run.store.require("round-1/train")


def weights(artifact):
    return load_file(artifact.fetch() / "model.safetensors")


def logits(folder, dtype="float64"):
    return plain_model(folder, dtype)(torch.tensor([PAIRS[-1].prefix_ids])).logits


def column(artifact, key):
    return [entry[key] for entry in artifact.stats["log"]]
