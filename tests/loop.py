"""A recipe that takes a tiny model through the whole loop in seconds."""

import json

from tests.tiny import make_model

RECIPE = {
    "extends": "demo",
    "rounds": 2,
    "data": {"train": "word-problems", "per_round": 12, "validation_size": 24, "held_out_size": 6},
    "sft": {"problems": 800, "learning_rate": 3e-3, "batch_size": 4},
    "generate": {"samples": 2, "max_tokens": 64, "temperatures": [0.7, 1.0]},
    "critic": {"kind": "reference"},
    "train": {
        "learning_rate": 1e-4,
        "beta": 0.1,
        "dpo_weight": 1,
        "nll_weight": 5,
        "batch_size": 8,
        "device": "cpu",
        "precision": "fp32",
    },
    "calibrate": {"problems": 0},
    "search": {"paths": 3},
    "evaluate": {"strategies": ["self-consistency", "cat"], "samples": 2, "max_tokens": 64},
    "tracking": {"enabled": False},
}


def write_recipe(folder):
    model = make_model(folder / "model", initializer_range=0.02)
    (folder / "tiny.yaml").write_text(json.dumps(RECIPE | {"model": str(model)}))
    return folder / "tiny.yaml"


def sets(*overrides):
    return [part for override in overrides for part in ("--set", override)]
