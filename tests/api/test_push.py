import json
import shutil
import threading
from pathlib import Path

import pytest
from huggingface_hub import ModelCard

import caspo as api
from caspo.inference.answering import recipe_for
from caspo.models import folders
from caspo.models.calibration import CALIBRATION
from caspo.models.folders import model_identity
from caspo.runs.history import best_round
from caspo.runs.publishing import model_readme
from caspo.runs.run import Run
from tests.hub_server import TOKEN, Hub


@pytest.fixture
def hub(monkeypatch):
    with Hub() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        for name, value in {"ENDPOINT": server.url, "HF_HUB_DISABLE_XET": True, "HF_HUB_OFFLINE": False}.items():
            monkeypatch.setattr(f"huggingface_hub.constants.{name}", value)
        monkeypatch.setenv("HF_TOKEN", TOKEN)
        yield server
        server.shutdown()


def test_each_model_gets_a_card_that_leaves_its_identity_and_the_users_edits_alone(run):
    identity, readme = model_identity(run.model), Path(run.model, "README.md")
    api.run("tiny.json", run)
    assert len(list(Path("run").rglob("README.md"))) == 2 and model_identity(run.model) == identity
    assert "| This model | 16.7% |" in readme.read_text() and ModelCard.load(readme).data.base_model is None
    readme.write_text("Mine")
    Path(run.model, "caspo.json").unlink()
    api.run("tiny.json", run)
    assert readme.read_text() == "Mine"


@pytest.mark.parametrize("model", ["s3://secret/base", "/secret/base/", "secret/base", "maker/base@v2"])
def test_a_card_names_no_private_place(run, model):
    manifest = Path("run/sft/manifest.json")
    made = json.loads(manifest.read_text())
    made["settings"]["model"] = "maker/base@abc"
    manifest.write_text(json.dumps(made))
    stored = Run.open("run")
    data = stored.recipe.data.model_copy(update={"train": "s3://secret/sums.csv"})
    card = model_readme(
        Run(stored.recipe.model_copy(update={"model": model, "data": data}), stored.store), best_round(stored)
    )
    assert "secret" not in card and str(Path.cwd()) not in card and "`sums.csv`" in card
    assert ModelCard(card).data.base_model == ("maker/base" if model.startswith("maker") else None)


def test_push_is_private_and_sends_the_model_and_its_cards_alone(run, hub, caspo):
    Path(run.model, CALIBRATION).write_text("fitted")
    own = {path.name: path.read_bytes() for path in Path(run.model).iterdir()}
    for name in ("MLmodel", "notes.txt", "problems.json"):
        Path(run.model, name).write_text("secret")
    assert caspo("push", "me/mine", "--model", "run")[:2] == (0, f"{hub.url}/me/mine\n")
    held = hub.files["me/mine"]
    assert hub.private == {"me/mine": True} and held.keys() == {*own, "README.md", ".gitattributes"}
    assert own.items() <= held.items()
    held["model-00002-of-00002.safetensors"] = b"old"
    assert "--force" in caspo("push", "me/mine", "--model", "run")[2]
    assert caspo("push", "me/mine", "--model", "run", "--force")[0] == 0 and b"old" not in held.values()


def test_a_public_repository_takes_a_model_only_when_asked(run, hub, caspo, monkeypatch):
    hub.create(json.dumps({"name": "open"}))
    assert "is public" in caspo("push", "me/open", "--model", "run", "--force")[2] and not hub.objects
    assert caspo("push", "me/open", "--model", "run", "--public")[0] == 0
    monkeypatch.setenv("HF_TOKEN", "hf_wrong")
    status, _, error = caspo("push", "me/other", "--model", "run")
    assert status == 2 and "HF_TOKEN" in error and "hf_wrong" not in error


def test_a_model_on_the_hub_brings_its_settings(run, tmp_path, monkeypatch):
    shutil.copytree(run.model, tmp_path / "models--me--mine/snapshots" / ("a" * 40))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    folders._from_hub.cache_clear()
    assert recipe_for("me/mine@" + "a" * 40).search == recipe_for("run").search != recipe_for("./model").search
