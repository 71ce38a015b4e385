"""The command line, with the real engines behind it."""

import asyncio
import json
import subprocess
import sys

import pytest
import torch

from benchmarks.bench.pretrain import prepared
from caspo.calibration.exploring import explore
from caspo.cli.training import stage
from caspo.core.records import Pair, Problem, Solution
from caspo.critics.judge_record import JudgeReply
from caspo.engines.protocol import Request
from caspo.inference.forks import TriedFork
from caspo.models.codec import Codec
from caspo.models.folders import model_folder
from caspo.recipe.engine import EngineSettings
from caspo.recipe.schema import Recipe
from caspo.runs.run import Run
from caspo.store.artifacts import Store
from tests.engines.reference import assert_exact, logprobs_of
from tests.engines.servers import Opened, sleeping
from tests.engines.tiny import make_model
from tests.online import assert_samples_from_the_latest_weights


def assignments(settings):
    return [f"{key}={value if isinstance(value, str) else json.dumps(value)}" for key, value in settings.items()]


def caspo(folder, *arguments, settings):
    overrides = [f"--set={each}" for each in assignments(settings)]
    command = [sys.executable, "-m", "caspo", *arguments, "--out", str(folder / "run"), *overrides]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-4000:]
    return done.stderr


def stages(folder, *calls, settings):
    """In this process, which saves loading the libraries for each."""
    for name, round_ in calls:
        stage(name, str(folder / "run"), "smoke", assignments(settings), None if round_ is None else float(round_))


@pytest.mark.only("sglang")
@pytest.mark.long
def test_the_smoke_recipe_completes_with_sglang_generating(tmp_path, settings):
    said = caspo(tmp_path, "run", "smoke", settings={"engine": sleeping(settings).model_dump()})
    assert said.count("Starting SGLang") == 1 and "Waking SGLang" in said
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


@pytest.mark.only("sglang")
def test_a_whole_default_run_starts_its_server_once(tmp_path, settings):
    """Nothing about the method is set. The warm-up gives round 0 a folder, so that even it would be calibrated."""
    task = prepared("sorting")
    rows = [json.loads(line) for line in (task / "train.jsonl").read_text().splitlines()[:200]]
    solved = [row | {"solution": f"\\boxed{{{row['answer']}}}"} for row in rows]
    (tmp_path / "train.jsonl").write_text("\n".join(map(json.dumps, solved)))
    recipe = {
        "model": str(task / "model"),
        "prompt": "{question}",
        "rounds": 2,
        "shards": 2,
        "data": {"train": "train.jsonl", "per_round": 12, "validation_size": 16, "held_out_size": 4},
        "sft": {"problems": 1, "learning_rate": 1e-9},
        "generate": {"max_tokens": 64},
        "train": {"learning_rate": 1e-6},
        "calibrate": {"problems": 72, "paths": 2},
        "evaluate": {"max_tokens": 64, "strategies": ["greedy"]},
        "tracking": {"enabled": False},
        "engine": sleeping(settings).model_dump() | {"max_in_flight": 32},
    }
    (tmp_path / "default.yaml").write_text(json.dumps(recipe))
    said = caspo(tmp_path, "run", "default.yaml", settings={})
    assert said.count("Starting SGLang") == 1
    summary = json.loads((tmp_path / "run" / "summary.json").read_text())
    assert len(summary["rounds"]) == 3 and summary["results"][-1]["fitted"]


@pytest.mark.only("vllm")
def test_a_judge_on_vllm_labels_the_steps(tmp_path, settings):
    policy = make_model(tmp_path / "policy", context_length=1024)
    judge = make_model(tmp_path / "judge", context_length=2048, script=["\n", "Verdict: correct", "<|end_of_turn|>"])
    recipe = {"model": str(policy), "sft.problems": 0, "engine.kind": "transformers", "tracking.enabled": False}
    recipe |= {"critic.kind": "judge", "critic.judge.model": str(judge), "critic.judge.engine": settings.model_dump()}
    recipe |= {"critic.judge.max_tokens": 4, "data.per_round": 2, "generate.max_tokens": 16}
    stages(tmp_path, ("prepare", None), ("validate", 0), ("generate", 1), settings=recipe)
    said = caspo(tmp_path, "stage", "critique", "smoke", "--round", "1", settings=recipe)
    assert "Starting vLLM" in said
    replies = Run.open(str(tmp_path / "run")).read_shards("round-1/critique", "replies", JudgeReply)
    assert {reply.verdict for reply in replies} == {"correct"}


@pytest.mark.only("sglang")
@pytest.mark.long
def test_a_model_saved_by_two_zero_3_ranks_is_the_same_in_sglang(tmp_path, settings):
    start = make_model(tmp_path / "start")
    recipe = {"model": str(start), "sft.problems": 0, "tracking.enabled": False}
    recipe |= {"train.zero": 3, "train.ranks": 2, "train.device": "cpu", "train.learning_rate": 0.01}
    store = Store(str(tmp_path / "run"))
    with store.job("round-0/validate", {}).drafting() as draft:
        draft.stats = {"accepted": True}
    with store.job("round-1/pair", {}).drafting() as draft:
        draft.write("pairs", [Pair(str(n), "wrong", [70, 71 + n], [80, 81], [82], 2, "", "", "") for n in range(4)])
        draft.stats = {"stop": None}
    stages(tmp_path, ("train", 1), settings=recipe)
    codec = Codec(store.require("round-1/train").fetch())
    request = Request(codec.encode("a trained model"), 8, temperature=1)
    with Opened(codec, settings) as generate:
        completion = generate(request)
    assert_exact(codec.folder, request, completion)
    with pytest.raises(AssertionError):  # it is the trained weights that were saved
        assert_exact(start, request, completion)


@pytest.mark.only("sglang", "vllm")
def test_an_online_baseline_samples_on_a_server_that_its_rank_starts_once(tmp_path, settings, capfd):
    start, engine = make_model(tmp_path / "start", tied=True), assignments({"engine": sleeping(settings).model_dump()})
    assert_samples_from_the_latest_weights(start, tmp_path, "train.zero=2", *engine)
    said = capfd.readouterr().err
    assert said.count("Starting ") == 1 and "Waking" not in said and "anew" not in said


@pytest.mark.long
def test_forks_take_the_runner_up_of_a_plain_forward_pass(tmp_path, settings):
    model = make_model(tmp_path / "model", context_length=1024)
    recipe = {"model": str(model), "sft.problems": 0, "tracking.enabled": False, "critic.kind": "forks"}
    recipe |= {"critic.forks.limit": 2, "data.per_round": 1, "generate.max_tokens": 6}
    stages(tmp_path, ("prepare", None), ("validate", 0), settings=recipe | {"engine.kind": "transformers"})
    stages(tmp_path, ("generate", 1), settings=recipe | {"engine": settings.model_dump()})
    shard = Store(str(tmp_path / "run")).require("round-1/generate/shard-0")
    (solution,), (first, _) = shard.read("solutions", Solution), shard.read("forks", TriedFork)
    ids = [token for step in solution.steps for token in step.token_ids]
    top = logprobs_of(model, solution.prompt_ids, ids).topk(2)
    odds = (top.values[:, 1] - top.values[:, 0]).exp()
    assert ids == top.indices[:, 0].tolist()
    assert (first.position, first.odds) == (odds.argmax(), pytest.approx(odds.max().item(), abs=1e-3))
    assert first.runner_up == Codec(model).decode([top.indices[first.position, 1].item()])


def test_confidence_is_fitted_on_the_states_of_what_the_engine_wrote(tmp_path, settings):
    model = make_model(tmp_path / "model", context_length=1024, script=["\n", "S", "<|end_of_turn|>"])
    values = {"model": str(model), "prompt": "{question}\n", "calibrate": {"paths": 2}, "evaluate": {"max_tokens": 6}}
    found = [
        asyncio.run(explore(str(model), Recipe(**values, engine=engine), [Problem("p", "what?", "7")], "test"))
        for engine in (settings, EngineSettings(kind="transformers", device="cpu"))
    ]
    (ours,), (embedded,) = (each.problems for each in found)
    torch.testing.assert_close(vars(ours[0]), vars(embedded[0]), atol=1e-2, rtol=1e-3)
