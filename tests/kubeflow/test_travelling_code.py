import shutil
from pathlib import Path

import pytest

from caspo.cluster.form import TrainingForm
from caspo.cluster.kubeflow import connect
from caspo.cluster.plan import recipe_file
from caspo.cluster.resolving import training_out
from caspo.cluster.resolving import training_recipe as resolve
from caspo.core.errors import CaspoError
from caspo.core.plugins import load_object
from caspo.recipe.load import load_recipe
from tests.kubeflow.conftest import PIPELINES
from tests.kubeflow.submitting import run_submit

RECIPE = """
extends: demo
data: {rule: check.py:mark, benchmarks: {quiz: {source: quiz.csv, rule: other/check.py:mark}}}
critic: {kind: critic.py:mark}
evaluate: {strategies: [greedy, way.py:mark], extra: {quiz: [way.py:mark]}}
"""
FILES = ["check.py", "other/check.py", "critic.py", "way.py"]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CASPO_CACHE", str(tmp_path / "first-pod"))
    Path("project/other").mkdir(parents=True)
    Path("project/mine.yaml").write_text(RECIPE)
    for name in FILES:
        Path("project", name).write_text(f"mark = {name!r}  # $(HOME) {{{{é}}}}")


@pytest.fixture
def submitted(kfp):
    with connect(kfp.url, None) as client:
        client.upload("caspo-train", PIPELINES / "compiled" / "caspo-promote.yaml", "", "")

    def submit(*arguments):
        run_submit(kfp, *arguments)
        return TrainingForm(**kfp.stored["run"][-1]["runtime_config"]["parameters"])

    return submit


def marks(recipe):
    references = [*recipe.data.checkers.values(), recipe.critic.kind, recipe.evaluate.strategies[1]]
    assert recipe.evaluate.extra["quiz"] == references[-1:]
    return list(map(load_object, references))


def test_a_file_is_found_beside_the_recipe_that_names_it_and_then_in_the_working_folder():
    Path("check.py").write_text("mark = 'here'")
    Path("child.yaml").write_text("extends: project/mine.yaml")
    Path("project/way.py").rename("way.py")
    assert marks(load_recipe("child.yaml")) == FILES
    assert marks(load_recipe("child.yaml", ["data.rule=check.py:mark"]))[0] == "here"


def test_every_file_reaches_a_pod_that_has_only_the_recipe(submitted, monkeypatch):
    fingerprint = load_recipe("project/mine.yaml").values("data", "critic.kind")
    form = submitted("project/mine.yaml")
    assert "$" not in form.recipe and "{{" not in form.recipe
    shutil.rmtree("project")
    Path("recipe.yaml").write_bytes(recipe_file(resolve(form)))
    shutil.rmtree("first-pod")
    monkeypatch.setenv("CASPO_CACHE", "second-pod")
    in_the_pod = load_recipe("recipe.yaml")
    assert marks(in_the_pod) == FILES
    assert in_the_pod.values("data", "critic.kind") == fingerprint


def test_the_same_code_resumes_and_edited_code_starts_another_run(submitted, site):
    site = site.model_copy(update={"store": "store"})
    forms = [submitted("demo", "--set=data.rule=project/check.py:mark") for _ in range(2)]
    Path("project/check.py").write_text("mark = 2")
    forms.append(submitted("demo", "--set=data.rule=project/check.py:mark"))
    shutil.rmtree("project")
    first, same, edited = (training_out(form, resolve(form), site) for form in forms)
    assert first == same != edited


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--set=data.rule=project/check.py:mark"], "can travel only"),
        (["s3://bucket/mine.yaml", "--set=critic.kind=project/critic.py:mark"], "can travel only"),
        (["demo", "--set=data.rule=gone.py:mark"], "gone.py could not be loaded"),
    ],
)
def test_code_that_cannot_travel_starts_nothing(kfp, arguments, message):
    with pytest.raises(CaspoError, match=message):
        run_submit(kfp, *arguments)
    assert not kfp.stored["run"]
