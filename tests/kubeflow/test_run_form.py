import json
import shlex

import pytest

from caspo.cluster.plan import Form, gpus_per_pod, inline, out_of, recipe_file, resolve
from caspo.core.errors import CaspoError
from caspo.recipe.load import load_recipe, shipped_names

PROMPT = r"""Say "$$x$$" or $(y), in \boxed{{}} # 'null' é😀: {question}"""


@pytest.mark.parametrize("name", shipped_names())
def test_the_pods_read_the_recipe_that_the_preflight_settled(name, tmp_path):
    recipe = resolve(Form(name, overrides=shlex.join([f"prompt={PROMPT}", "engine.options.fraction=0.5"])))
    (tmp_path / "recipe.yaml").write_bytes(recipe_file(recipe))
    assert load_recipe(str(tmp_path / "recipe.yaml")) == recipe
    assert recipe.prompt == PROMPT


def test_an_empty_form_keeps_the_recipe_and_registers_under_its_name():
    assert resolve(Form("demo")) == load_recipe("demo", ["tracking.register_as=demo"])


def test_overrides_win_over_fields():
    recipe = resolve(
        Form(" demo ", model=" a/b ", benchmarks="x, y", rounds=3, gpus=2, overrides="rounds=4 train.zero=2")
    )
    assert (recipe.model, recipe.data.test, recipe.rounds, recipe.train.zero) == ("a/b", ["x", "y"], 4, 2)


def test_an_inline_recipe_has_nothing_that_kubernetes_or_argo_would_rewrite():
    recipe = load_recipe("demo", [f"prompt={PROMPT}", "tracking.register_as=mine"])
    assert "$" not in inline(recipe)
    assert "{{" not in inline(recipe)
    assert resolve(Form(inline(recipe))) == recipe


@pytest.mark.parametrize(
    ("overrides", "critic"),
    [
        ("critic.kind=judge engine.tensor_parallel=2", 8),
        ("critic.kind=judge critic.judge.url=http://localhost/v1", 8),
        ("critic.kind=reference", 0),
        ("critic.kind=forks", 0),
        ("critic.kind=rollout", 8),
    ],
)
def test_the_gpus_that_a_pod_holds_are_those_that_it_uses(overrides, critic):
    recipe = resolve(Form("demo", gpus=8, overrides=overrides))
    assert gpus_per_pod(recipe) == {"engine": 8, "generate": 8, "critic": critic, "train": 8}


def test_the_same_parameters_share_a_place_and_others_do_not(site):
    forms = [Form("demo", rounds=1), Form("demo", overrides="rounds=1"), Form("demo", rounds=1, overrides="seed=1")]
    first, same, other = (out_of(form, resolve(form), site) for form in forms)
    assert first == same != other


def test_settings_that_change_no_result_change_no_place(site):
    forms = [Form("demo"), Form("demo", register_as="mine", experiment="ours", gpus=4)]
    assert len({out_of(form, resolve(form), site) for form in forms}) == 1


def test_a_model_that_caspo_trained_goes_on_with_its_own_prompt_unless_told_otherwise(tmp_path):
    (tmp_path / "caspo.json").write_text(json.dumps({"settings": {"prompt": "Q: {question}"}}))
    assert resolve(Form("demo", model=str(tmp_path))).prompt == "Q: {question}"
    assert resolve(Form(json.dumps({"model": str(tmp_path)}))).prompt == "Q: {question}"
    assert resolve(Form("demo", model=str(tmp_path), overrides="prompt=P:{question}")).prompt == "P:{question}"


def test_a_model_that_caspo_trained_is_evaluated_with_its_own_prompt(tmp_path):
    (tmp_path / "caspo.json").write_text(json.dumps({"settings": {"prompt": "Q: {question}"}}))
    recipe = resolve(Form("demo", model=str(tmp_path)), evaluate_only=True)
    assert (recipe.prompt, recipe.rounds, recipe.sft.problems) == ("Q: {question}", 0, 0)


@pytest.mark.parametrize(
    ("form", "message"),
    [
        (Form("demo", rounds=7), "the pipeline holds 6"),
        (Form("demo", rounds=-1), "rounds"),
        (Form("demo", gpus=-1), "gpus is -1"),
        (Form("demo", gpus=3, overrides="engine.tensor_parallel=2"), "multiple of engine.tensor_parallel"),
        (Form("demo", overrides="train.bta=1"), "train.beta"),
        (Form("demo", overrides="prompt='{question}"), "never closed"),
        (Form("demo", out="runs/mine"), "s3://"),
        (Form("{model: x}"), "not valid JSON"),
        (Form("dmeo"), "demo"),
    ],
)
def test_a_bad_form_is_explained(form, message, site):
    with pytest.raises(CaspoError, match=message):
        out_of(form, resolve(form), site)
