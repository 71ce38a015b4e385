import json
import os

import pytest
import yaml
from kfp import dsl

from caspo.cluster import steps
from caspo.cluster.environment import put_ours_in_place
from caspo.cluster.form import PromotionForm, RunForm, TrainingForm
from caspo.cluster.site import Site
from caspo.core.errors import CaspoError
from caspo.recipe.load import load_recipe
from caspo.runs.run import STAGES, Run
from caspo.stages import sequence
from components import tasks as components
from components.placement import place
from pipelines.build import compile_all, compile_into
from pipelines.graphs import Pipeline, evaluation, training
from tests.kubeflow.conftest import PIPELINES
from tests.kubeflow.driver import LAUNCHERS_VARIABLES, Driver, PodVanished, TaskFailed
from tests.kubeflow.dry_run import dry_run

TRAIN, EVALUATE = ((PIPELINES / "compiled" / f"caspo-{name}.yaml").read_text() for name in ("train", "evaluate"))


@pytest.fixture
def compiled(tmp_path):
    return lambda pipeline: compile_into(tmp_path, pipeline).read_text()


def test_the_committed_yaml_is_current(site, tmp_path):
    def lines(file):
        return [line for line in file.read_text().splitlines() if not line.startswith("sdkVersion")]

    for file, pipeline in compile_all(site, tmp_path).items():
        is_current = lines(file) == lines(PIPELINES / "compiled" / file.name)
        assert is_current, "run `python -m pipelines`"
        assert pipeline.description not in pipeline.fields and ": None" not in pipeline.fields


def test_the_manual_has_each_fields_help():
    manual = (PIPELINES.parent / "docs" / "pipelines.md").read_text()
    for form in (TrainingForm, RunForm, PromotionForm):
        for name, field in form.model_fields.items():
            assert f"| `{name}` | {field.description} |" in manual


def test_the_pipeline_has_the_stages_in_the_order_of_caspo_run(monkeypatch):
    names = [task.name for task in dry_run(TRAIN, {})]
    run, expected = Run(load_recipe("qwen2.5-math-7b"), None), []
    for name in STAGES:
        monkeypatch.setattr(sequence, name, lambda _, round_=None, name=name: expected.append(steps.Step(name, round_)))
    sequence.learn(run)
    expected.append(steps.LATER_ROUNDS)
    sequence.conclude(run)
    assert names == ["preflight", *map(str, expected)]


def test_two_rounds_take_at_most_forty_pods_on_any_number_of_shards(site, compiled):
    pipeline = compiled(training(site.model_copy(update={"rounds_drawn": 2})))
    assert {Driver(pipeline, {"shards": shards}, lambda _: {}).run().pods for shards in (2, 32)} == {39}


def test_evaluation_neither_trains_nor_validates():
    assert [task.name for task in dry_run(EVALUATE, {})] == ["preflight", "prepare", "evaluate", "report"]


def test_every_task_is_a_small_pod_of_the_cpu_pool_that_autoscalers_leave_alone(site):
    for task in dry_run(TRAIN, {"gpus": 4})[1:]:
        assert task.container["image"] == site.images["core"]
        assert task.container["resources"]["limits"] == {"memory": "1Gi"}
        assert task.container["securityContext"]["runAsNonRoot"]
        assert not task.pod["spec"]["nodeSelector"]
        assert task.pod["metadata"]["annotations"]["cluster-autoscaler.kubernetes.io/safe-to-evict"] == "false"


def test_a_task_uses_our_credentials_and_leaves_the_launcher_its_own(monkeypatch):
    env = {each["name"]: each.get("value", "ours") for each in dry_run(EVALUATE, {})[1].container["env"]}
    assert LAUNCHERS_VARIABLES.items() <= env.items()
    monkeypatch.setattr(os, "environ", env)
    put_ours_in_place()
    assert (env["AWS_ACCESS_KEY_ID"], env["AWS_ENDPOINT_URL"]) == ("ours", "http://caspo-s3.kubeflow.svc:8333")
    assert not env.keys() & {"AWS_SESSION_TOKEN", "AWS_ENDPOINT_URL_S3"}


def test_retries_outlast_a_long_step_and_name_no_policy_unless_asked():
    for task in next(yaml.load_all(TRAIN, yaml.CSafeLoader))["root"]["dag"]["tasks"].values():
        assert int(task["retryPolicy"]["backoffMaxDuration"].removesuffix("s")) > 7 * 86400
        assert "policy" not in task["retryPolicy"]


def test_an_installations_optional_settings_reach_its_tasks(site, compiled):
    term = {"matchExpressions": [{"key": "zone", "operator": "In", "values": ["a"]}]}
    affinity = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}}
    volume = {"volumes": [{"name": "ca", "configMap": {"name": "ours"}}]}
    volume["volume_mounts"] = [{"name": "ca", "mountPath": "/ca"}]
    cpu_pool = site.cpu_pool.model_copy(update={"affinity": affinity, "labels": {"team": "a"}, **volume})
    gpu_pool = site.gpu_pool.model_copy(update={"annotations": {"template": "{{ secret }} $(HOME)"}})
    options = {"pull_secrets": ["login"], "retry_policy": "Always", "cpu_pool": cpu_pool, "gpu_pool": gpu_pool}
    site = site.model_copy(update=options)
    pipeline = compiled(evaluation(site))
    for task in dry_run(pipeline, {}):
        assert task.pod["spec"]["imagePullSecrets"] == [{"name": "login"}]
        assert (task.pod["spec"]["affinity"], task.pod["metadata"]["labels"]["team"]) == (affinity, "a")
        assert task.container["volumeMounts"] == [{"name": "ours", "mountPath": "/ca"}]
        (text,) = (each["value"] for each in task.container["env"] if each["name"] == "CASPO_SITE")
        assert Site.parse(text, "it") == site and "$" not in text and json.loads(text)
    assert "policy: POLICY_ALWAYS" in pipeline


def test_a_volume_that_kfp_could_not_name_is_refused_when_compiling(site):
    volume = {"volumes": [{"name": "ca", "configMap": {"name": "ca.crt"}}]}
    pool = site.cpu_pool.model_copy(update=volume | {"volume_mounts": [{"name": "ca", "mountPath": "/ca"}]})
    with pytest.raises(CaspoError, match="no dot"):
        evaluation(site.model_copy(update={"cpu_pool": pool}))


def test_no_secret_of_the_compilers_environment_is_in_a_pipeline(site, compiled, monkeypatch):
    for name in ("AWS_SECRET_ACCESS_KEY", "CASPO_JUDGE_API_KEY", "MLFLOW_TRACKING_PASSWORD", "HF_TOKEN"):
        monkeypatch.setenv(name, "hunter2")
    pipeline = compiled(evaluation(site))
    assert "AWS_SECRET_ACCESS_KEY" in pipeline and "hunter2" not in pipeline


@pytest.mark.parametrize(("fault", "tries"), [(PodVanished, 11), (TaskFailed, 1)])
def test_the_stand_in_retries_only_a_pod_that_vanishes(fault, tries):
    seen = []

    def execute(task):
        seen.append(task.name)
        raise fault

    with pytest.raises(fault):
        Driver(EVALUATE, {}, execute).run()
    assert seen == ["preflight"] * tries


@pytest.mark.parametrize("shape", ["condition", "loop", "exit handler", "credentials"])
def test_the_stand_in_refuses_what_kfp_breaks_on(shape, site, compiled):
    def task(name):
        return place(components.watcher_of(name)(run_id="id"), site)

    @dsl.pipeline
    def graph(flag: int = 1):
        if shape == "credentials":
            task("one").set_env_variable("AWS_REGION", "ours")
            return
        groups = {"condition": lambda: dsl.If(flag == 1), "loop": lambda: dsl.ParallelFor([1, 2])}
        with groups.get(shape, lambda: dsl.ExitHandler(task("last")))():
            task("one")

    pipeline = compiled(Pipeline("shape", "", "", graph))
    with pytest.raises((AssertionError, TaskFailed), match="403" if shape == "credentials" else "is a DAG"):
        dry_run(pipeline, {})
