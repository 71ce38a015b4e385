"""The command line, with the real engines behind it."""

import json
import subprocess
import sys

import pytest

from caspo.codec import Codec
from caspo.engines.protocol import Request
from caspo.models import model_folder
from caspo.records import Solution
from caspo.stages.run import Run
from tests.engines.reference import assert_exact, logprobs_of
from tests.engines.servers import Opened
from tests.engines.tiny import make_model


def caspo(folder, *arguments, settings):
    overrides = [part for key, value in settings.items() for part in ("--set", f"{key}={json.dumps(value)}")]
    command = [sys.executable, "-m", "caspo", *arguments, "--out", str(folder / "run"), *overrides]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-4000:]
    return done.stderr


def stages(folder, *calls, settings):
    """In this process, which saves loading the libraries for each."""
    from caspo.cli.training import stage

    overrides = [f"{key}={json.dumps(value)}" for key, value in settings.items()]
    for name, round_ in calls:
        stage(name, str(folder / "run"), "smoke", overrides, None if round_ is None else float(round_))
    return Run.open(str(folder / "run"))


@pytest.mark.only("sglang")
def test_the_smoke_recipe_completes_with_sglang_generating(tmp_path, settings):
    said = caspo(tmp_path, "run", "smoke", settings={"engine": settings.model_dump()})
    assert said.count("Starting SGLang") >= 3  # one process opens an engine for each stage in turn
    run = Run.open(str(tmp_path / "run"))
    summary = json.loads((tmp_path / "run" / "summary.json").read_text())
    assert [each["round"] for each in summary["rounds"]] == [0, 1]
    assert all(result["generated_tokens"] for result in summary["results"]) and summary["results"]
    solutions = list(run.read_shards("round-1/generate", "solutions", Solution))
    assert len(solutions) == run.recipe.data.per_round * run.recipe.generate.samples
    solution = max(solutions, key=lambda each: len(each.steps))
    for index, step in enumerate(solution.steps):
        logprobs = logprobs_of(model_folder(run.model(0)), solution.prefix_ids(index), step.token_ids)
        assert step.entropy == pytest.approx((-logprobs.exp() * logprobs).sum(-1).mean().item(), abs=1e-3)


@pytest.mark.only("vllm")
def test_a_judge_on_vllm_labels_the_steps(tmp_path, settings):
    policy = make_model(tmp_path / "policy", context_length=1024)
    judge = make_model(tmp_path / "judge", context_length=2048, script=["\n", "Verdict: correct", "<|end_of_turn|>"])
    recipe = {"model": str(policy), "sft.problems": 0, "engine.kind": "transformers", "tracking.enabled": False}
    recipe |= {"critic.kind": "judge", "critic.judge.model": str(judge), "critic.judge.engine": settings.model_dump()}
    recipe |= {"critic.judge.max_tokens": 4, "data.per_round": 2, "generate.max_tokens": 16}
    run = stages(tmp_path, ("prepare", None), ("validate", 0), ("generate", 1), settings=recipe)
    said = caspo(tmp_path, "stage", "critique", "--recipe", "smoke", "--round", "1", settings=recipe)
    assert "Starting vLLM" in said
    solutions = list(run.read_shards("round-1/critique", "solutions", Solution))
    assert {step.label for solution in solutions for step in solution.steps} == {"correct"}


@pytest.mark.only("sglang")
def test_a_model_saved_by_two_zero_3_ranks_is_the_same_in_sglang(tmp_path, settings):
    start = make_model(tmp_path / "start", context_length=1024)
    recipe = {"model": str(start), "train.zero": 3, "train.ranks": 2, "sft.problems": 4, "tracking.enabled": False}
    run = stages(tmp_path, ("prepare", None), ("sft", None), settings=recipe)
    codec = Codec(model_folder(run.model(0)))
    request = Request(codec.encode("a trained model"), 8, temperature=1)
    with Opened(codec, settings) as generate:
        completion = generate(request)
    assert_exact(codec.folder, request, completion)
    with pytest.raises(AssertionError):  # it is the trained weights that were saved
        assert_exact(start, request, completion)
