"""A registered model outlives a move of its run, and a run that starts from one takes its settings."""

import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from caspo.core.errors import CaspoError
from caspo.models.folders import forget_aliases, model_card, model_folder
from caspo.models.registered import resolve_model_uri
from caspo.recipe.load import load_recipe
from caspo.registry.promotion import promote, roll_back
from caspo.runs.start import starting_recipe
from caspo.stages.register import register
from caspo.store.artifacts import Store
from tests.registry.runs import make_run, right

CHAMPION = "models:/maths@champion"


def crowned(out, count, **settings):
    run = make_run(out, right(10), right(count), **settings)
    register(run)
    assert promote("maths", 0.02).outcome == "promoted"
    return run


def on_another_disk(link):
    def refuse(source, target):
        if ".caspo-scratch-" in str(target):
            raise OSError("Invalid cross-device link")
        link(source, target)

    return refuse


@pytest.mark.parametrize("linked", [True, False])
def test_a_champion_whose_run_has_moved_loads_is_compared_and_is_returned_to(client, monkeypatch, linked):
    if not linked:
        monkeypatch.setattr(os, "link", on_another_disk(os.link))
    crowned("run", 100)
    shutil.move("run", "moved")
    assert (model_folder(CHAMPION) / "model.safetensors").read_text() == "weights"
    assert model_card(CHAMPION)["prompt"] == "Q: {question}"
    crowned("run", 150)
    assert roll_back("maths").champion == "1"


def test_mlflow_itself_loads_a_champion_whose_run_has_moved(client, tiny_model):
    import mlflow

    crowned("run", 100, weights=tiny_model)
    shutil.move("run", "moved")
    assert len(mlflow.pyfunc.load_model(CHAMPION).predict("2 + 2?")) == 1


def test_the_working_folder_can_move_as_a_whole(client, monkeypatch, tmp_path):
    Path("project").mkdir()
    shutil.move("mlflow.db", "project")
    monkeypatch.chdir("project")
    monkeypatch.delenv("MLFLOW_TRACKING_URI")
    crowned("run", 100)
    monkeypatch.chdir(shutil.move(tmp_path / "project", tmp_path / "renamed"))
    assert model_folder(CHAMPION).is_relative_to(tmp_path / "renamed")


def test_a_rerun_takes_a_version_without_a_kept_copy_to_its_new_folder(client, monkeypatch):
    with monkeypatch.context() as first_release:
        first_release.setattr("caspo.registry.versions.keep", lambda _: None)
        run = crowned("run", 100)
    moved = replace(run, store=Store(shutil.move("run", "moved")))
    with pytest.raises(CaspoError):
        model_folder(CHAMPION)
    register(moved)
    assert resolve_model_uri(CHAMPION) == moved.model(1)
    assert len(client.search_model_versions()) == 1


def test_a_run_from_the_champion_records_its_version_and_takes_its_prompt_and_steps(client):
    trained = crowned("run", 100).recipe
    assert load_recipe("demo").steps != trained.steps
    Path("inherits.yaml").write_text(json.dumps({"extends": "demo", "model": CHAMPION}))
    for recipe in (starting_recipe("demo", [f"model={CHAMPION}"]), starting_recipe("inherits.yaml", [])):
        assert (recipe.model, recipe.prompt, recipe.steps) == ("models:/maths/1", trained.prompt, trained.steps)
        assert recipe.search.threshold == "auto"
    crowned("better", 150)
    forget_aliases()
    assert starting_recipe("inherits.yaml", []).model == "models:/maths/2"


def test_settings_given_with_the_model_or_after_it_win_over_its_own(client):
    trained = crowned("run", 100)
    Path("own.yaml").write_text(json.dumps({"extends": "demo", "model": trained.model(1), "prompt": "A{question}"}))
    own = starting_recipe("own.yaml", [])
    assert (own.prompt, own.steps) == ("A{question}", trained.recipe.steps)
    assert starting_recipe("demo", ["prompt=B{question}", f"model={CHAMPION}"]).prompt == "B{question}"
    assert starting_recipe("own.yaml", ["model=maker/other"]).steps == load_recipe("demo").steps
