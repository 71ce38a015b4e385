"""Whole runs with the device, the precision and the engine left to their defaults."""

import json

import pytest

from benchmarks.bench.pretrain import prepared
from tests.loop import sets


def test_the_default_method_gains_on_a_bench_model(tmp_path, caspo):
    task = prepared("sorting")
    recipe = {
        "model": str(task / "model"),
        "prompt": "{question}",
        "data": {"train": str(task / "train.jsonl"), "test": [str(task / "test.jsonl")], "per_round": 400},
        "generate": {"max_tokens": 64},
        "evaluate": {"strategies": ["greedy", "cat"], "max_tokens": 64},
        "tracking": {"enabled": False},
    }
    (tmp_path / "recipe.yaml").write_text(json.dumps(recipe))
    status, output, error = caspo("run", tmp_path / "recipe.yaml", "--out", tmp_path / "out")
    assert status == 0, error
    print(output)
    results = json.loads((tmp_path / "out/summary.json").read_text())["results"]
    change = next(each["change"] for each in results if each["round"] and each["strategy"] == "greedy")
    assert change["difference"] > 0.05 and change["interval"][0] > 0


@pytest.mark.parametrize(
    "overrides",
    [
        ["train.zero=3"],
        ["method=grpo", "train.batch_size=8"],
        ["method=grpo", "train.batch_size=8", "train.zero=2"],
        ["method=ppo", "train.batch_size=8"],
    ],
)
def test_the_warm_up_and_a_round_run(tmp_path, caspo, loop_recipe, overrides):
    settings = sets("rounds=1", "train.device=cuda", "train.precision=auto", *overrides)
    status, _, error = caspo("run", loop_recipe, "--out", tmp_path, *settings)
    assert status == 0, error
    first, second = json.loads((tmp_path / "summary.json").read_text())["rounds"]
    assert first["validation"]["boxed"] > 0.5 and second["generated_tokens"] > 0
