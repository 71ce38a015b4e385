import pytest
import yaml
from kfp.compiler import Compiler

from caspo.recipe.load import load_recipe
from caspo.runs.run import STAGES, Run
from caspo.stages import sequence
from pipelines.build import compile_all
from pipelines.evaluation import evaluation
from tests.kubeflow.conftest import PIPELINES
from tests.kubeflow.dry_run import dry_run

TRAIN, EVALUATE = ((PIPELINES / "compiled" / f"caspo-{name}.yaml").read_text() for name in ("train", "evaluate"))
GPU_STEPS = {"sft", "generate", "critique", "train", "validate", "calibrate", "evaluate"}


def gpus(task):
    return task.container["resources"]["limits"].get("nvidia.com/gpu")


def test_the_committed_yaml_is_current(site, tmp_path):
    def lines(file):
        return [line for line in file.read_text().splitlines() if not line.startswith("sdkVersion")]

    compiled = compile_all(site, tmp_path)
    for each in compiled:
        is_current = lines(each.file) == lines(PIPELINES / "compiled" / each.file.name)
        assert is_current, "run `python -m pipelines`"
        assert ": None" not in each.description
    assert compiled[0].description.count("\n- `") == 12


@pytest.mark.parametrize("rounds", [1, 6])
def test_the_pipeline_runs_the_stages_in_the_order_of_caspo_run(rounds, monkeypatch):
    tasks = dry_run(TRAIN, {"recipe": "smoke", "rounds": rounds})
    steps = [(task.name, int(task.inputs["number"]) if "number" in task.inputs else None) for task in tasks]
    run, expected = Run(load_recipe("smoke", [f"rounds={rounds}"]), None), []
    for name in STAGES:
        monkeypatch.setattr(sequence, name, lambda _, round_=None, name=name: expected.append((name, round_)))
    sequence.learn(run)
    sequence.conclude(run)
    assert steps == [("preflight", None), *expected, ("close", None)]
    last = next(task for task in reversed(tasks) if task.name == "generate").container
    assert " ".join(last["command"] + last["args"]) == (
        f"caspo stage generate s3://bucket/recipe.yaml --out s3://bucket/out --round {rounds} --shard 0"
    )


def test_gpu_steps_carry_the_pool_and_cpu_steps_hold_no_gpu(site):
    tasks = dry_run(TRAIN, {"recipe": "smoke", "critic": "judge", "gpus": 4, "shards": 3})
    assert sorted(task.inputs["shard"] for task in tasks if task.name == "critique") == ["0", "1", "2"]
    for task in tasks:
        spec, on_gpus = task.pod["spec"], task.name in GPU_STEPS
        assert gpus(task) == ("4" if on_gpus else None)
        assert spec["nodeSelector"] == (site.gpu_pool.node_selector if on_gpus else {})
        assert bool(spec["tolerations"]) == bool(spec["volumes"]) == on_gpus
        assert task.container["image"].endswith("/caspo-core:0.1.0") != on_gpus


def test_steps_with_nothing_to_compute_take_no_gpu():
    tasks = dry_run(TRAIN, {"recipe": "smoke", "critic": "reference", "overrides": "sft.problems=0"})
    assert "sft" not in [task.name for task in tasks]
    assert [gpus(task) for task in tasks if task.name == "critique"] == ["0"]


@pytest.mark.parametrize(
    ("method", "idle"), [("sft-control", []), ("dpo-vp", ["critique"]), ("grpo", ["generate", "critique"])]
)
def test_a_baseline_holds_no_gpu_in_the_steps_that_it_leaves_out(method, idle):
    tasks = dry_run(TRAIN, {"recipe": "qwen2.5-math-7b", "rounds": 1, "shards": 1, "overrides": f"method={method}"})
    assert [task.name for task in tasks if gpus(task) == "0"] == idle


def test_after_a_failure_only_the_closing_step_runs():
    tasks = dry_run(TRAIN, {"recipe": "smoke", "rounds": 2}, lose="train")
    assert [task.name for task in tasks][-3:] == ["pair", "train", "close"]


def test_evaluation_neither_trains_nor_registers(tmp_path):
    tasks = dry_run(EVALUATE, {"recipe": "smoke", "model": str(tmp_path), "shards": 2})
    assert " ".join(task.name for task in tasks) == "preflight prepare validate evaluate evaluate report close"


def test_retries_outlast_a_long_step_and_name_no_policy_unless_asked():
    components = next(yaml.load_all(TRAIN, yaml.CSafeLoader))["components"].values()
    tasks = [task for each in components for task in each.get("dag", {}).get("tasks", {}).values()]
    policies = [task["retryPolicy"] for task in tasks if task["taskInfo"]["name"] in GPU_STEPS]
    assert len(policies) == 28
    for policy in policies:
        assert int(policy["backoffMaxDuration"].removesuffix("s")) > 7 * 86400
        assert "policy" not in policy


def test_an_installations_optional_settings_reach_its_pods(site, tmp_path):
    options = {"pull_secrets": ["login"], "model_cache": "models", "parallel_shards": 3, "retry_policy": "Always"}
    Compiler().compile(evaluation(site.model_copy(update=options)), str(tmp_path / "pipeline.yaml"))
    compiled = (tmp_path / "pipeline.yaml").read_text()
    for task in dry_run(compiled, {"model": str(tmp_path)}):
        assert task.pod["spec"]["imagePullSecrets"] == [{"name": "login"}]
        assert ({"name": "models", "mountPath": "/models"} in task.container["volumeMounts"]) == (
            task.name in GPU_STEPS
        )
    assert "parallelismLimit: 3" in compiled
    assert "policy: POLICY_ALWAYS" in compiled


def test_no_secret_of_the_compilers_environment_is_in_a_pipeline(site, tmp_path, monkeypatch):
    for name in ("AWS_SECRET_ACCESS_KEY", "CASPO_JUDGE_API_KEY", "MLFLOW_TRACKING_PASSWORD", "HF_TOKEN"):
        monkeypatch.setenv(name, "hunter2")
    Compiler().compile(evaluation(site), str(tmp_path / "pipeline.yaml"))
    compiled = (tmp_path / "pipeline.yaml").read_text()
    assert "AWS_SECRET_ACCESS_KEY" in compiled and "hunter2" not in compiled
