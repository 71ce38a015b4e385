import json
import shlex

import pytest

from caspo.cluster.form import RunForm, in_the_forms_words
from caspo.cluster.plan import recipe_file
from caspo.cluster.resolving import evaluation_recipe, given_out, inline
from caspo.cluster.resolving import training_recipe as resolve
from caspo.cluster.steps import gpus_per_pod, needed_stages
from caspo.core.errors import CaspoError
from caspo.recipe.load import load_recipe, shipped_names
from caspo.runs.run import STAGES
from tests.kubeflow.submitting import form_for

PROMPT = r"""Say "$$x$$" or $(y), in \boxed{{}} # 'null' é😀: {question}"""


@pytest.mark.parametrize("name", shipped_names())
def test_the_pods_read_the_recipe_that_the_preflight_settled(name, tmp_path):
    recipe = resolve(form_for(name, overrides=shlex.join([f"prompt={PROMPT}", "engine.options.fraction=0.5"])))
    (tmp_path / "recipe.yaml").write_bytes(recipe_file(recipe))
    assert load_recipe(str(tmp_path / "recipe.yaml")) == recipe
    assert recipe.prompt == PROMPT


def test_an_empty_form_keeps_the_recipe_and_registers_under_its_name():
    assert resolve(form_for("demo")) == load_recipe("demo", ["tracking.register_as=demo"])


def test_overrides_win_over_fields():
    recipe = resolve(
        form_for(" demo ", model=" a/b ", benchmarks="x, y", rounds=3, gpus=2, overrides="rounds=4 train.zero=2")
    )
    assert (recipe.model, recipe.data.test, recipe.rounds, recipe.train.zero) == ("a/b", ["x", "y"], 4, 2)


def test_an_inline_recipe_has_nothing_that_kubernetes_or_argo_would_rewrite():
    recipe = load_recipe("demo", [f"prompt={PROMPT}", "tracking.register_as=mine"])
    assert "$" not in inline(recipe)
    assert "{{" not in inline(recipe)
    assert resolve(form_for(inline(recipe))) == recipe


@pytest.mark.parametrize(
    ("overrides", "critic"),
    [
        ("critic.kind=judge engine.tensor_parallel=2", 8),
        ("critic.kind=judge critic.judge.url=http://localhost/v1", 8),
        ("critic.kind=reference", 0),
        ("critic.kind=rollout", 8),
    ],
)
def test_the_gpus_that_a_pod_holds_are_those_that_it_uses(overrides, critic):
    recipe = resolve(form_for("demo", gpus=8, overrides=overrides))
    held = {step.stage: gpus_per_pod(step, recipe) for step in needed_stages(recipe)}
    on_gpus = dict.fromkeys(["sft", "generate", "train", "validate", "calibrate", "evaluate"], 8)
    assert held == on_gpus | {"critique": critic} | dict.fromkeys(["prepare", "pair", "register", "report"], 0)


@pytest.mark.parametrize(
    ("setting", "idle"),
    [
        ("method=caspo", set()),
        ("critic.kind=forks", {"critique"}),
        ("method=dpo-vp", {"critique"}),
        ("method=grpo", {"generate", "critique", "pair"}),
        ("rounds=0", {"generate", "critique", "pair", "train"}),
    ],
)
def test_a_run_has_no_job_for_a_stage_that_its_method_leaves_out(setting, idle):
    stages = {step.stage for step in needed_stages(resolve(form_for("qwen2.5-math-7b", overrides=setting)))}
    assert set(STAGES) - stages == idle | {"sft", "calibrate"}


@pytest.mark.parametrize(
    ("fields", "ranks", "nodes"), [({"nodes": 2}, 8, 2), ({"gpus": 8, "nodes": 3}, 24, 3), ({"gpus": 2}, 2, 1)]
)
def test_each_training_node_has_gpus_ranks(fields, ranks, nodes):
    train = resolve(form_for("qwen2.5-math-7b", **fields)).train
    assert (train.ranks, train.nodes) == (ranks, nodes)


def test_a_model_that_caspo_trained_goes_on_with_its_own_prompt_unless_told_otherwise(tmp_path):
    (tmp_path / "caspo.json").write_text(json.dumps({"settings": {"prompt": "Q: {question}"}}))
    assert resolve(form_for("demo", model=str(tmp_path))).prompt == "Q: {question}"
    assert resolve(form_for(json.dumps({"model": str(tmp_path)}))).prompt == "Q: {question}"
    assert resolve(form_for("demo", model=str(tmp_path), overrides="prompt=P:{question}")).prompt == "P:{question}"


def test_a_model_that_caspo_trained_is_evaluated_with_its_own_prompt(tmp_path):
    (tmp_path / "caspo.json").write_text(json.dumps({"settings": {"prompt": "Q: {question}"}}))
    recipe = evaluation_recipe(RunForm(recipe="demo", model=str(tmp_path)))[0]
    assert (recipe.prompt, recipe.rounds, recipe.sft.problems) == ("Q: {question}", 0, 0)


def test_an_evaluation_scores_only_and_all_of_what_was_asked(tmp_path):
    alone, name = evaluation_recipe(RunForm(model=str(tmp_path), benchmarks="a.csv"))
    assert (name, alone.data.test, alone.evaluate.strategies) == (str(tmp_path), ["a.csv"], ["greedy"])
    limited = inline(load_recipe("demo", ["data.test_limit=5"]))
    asked, _ = evaluation_recipe(RunForm(recipe=limited, benchmarks="a.csv", strategies="cat"))
    assert (asked.data.test_limit, asked.evaluate.strategies) == (None, ["cat"])
    assert evaluation_recipe(RunForm(recipe=limited))[0].data.test_limit == 5
    with pytest.raises(CaspoError, match="test sets in benchmarks"):
        evaluation_recipe(RunForm(model=str(tmp_path)))


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("Choose another --out, or\ndelete it.", "Choose another `out`, or delete it."),
        (
            "run with --set sft.problems=0 --set critic.kind=forks.",
            "run with the override sft.problems=0 and critic=forks.",
        ),
        ("--set seed: write it as KEY=VALUE", "the override seed: write it as KEY=VALUE"),
        ("Run `caspo promote mine`, or add --from 3.", "Run caspo-promote, or add from_version=3."),
    ],
)
def test_a_failure_is_told_in_the_forms_words(message, words):
    assert in_the_forms_words(message) == words


@pytest.mark.parametrize(
    ("form", "message"),
    [
        (form_for("demo", nodes=-1), "nodes is -1"),
        (form_for("demo", rounds=-1), "rounds"),
        (form_for("demo", gpus=-1), "gpus is -1"),
        (form_for("demo", gpus=3, overrides="engine.tensor_parallel=2"), "multiple of engine.tensor_parallel"),
        (form_for("demo", overrides="train.bta=1"), "train.beta"),
        (form_for("demo", overrides="prompt='{question}"), "never closed"),
        (form_for("demo", out="runs/mine"), "s3://"),
        (form_for("{model: x}"), "not valid JSON"),
        (form_for("dmeo"), "demo"),
    ],
)
def test_a_bad_form_is_explained(form, message):
    with pytest.raises(CaspoError, match=message):
        resolve(form)
        given_out(form)
