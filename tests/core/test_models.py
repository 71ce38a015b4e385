import json
import shutil

import pytest

from caspo.core.errors import CaspoError
from caspo.models import folders
from caspo.models.folders import model_folder, model_identity


def test_a_hub_model_is_known_by_its_commit_and_can_be_pinned(tiny_model, tmp_path, monkeypatch):
    def publish(commit):
        shutil.copytree(tiny_model, cache / "snapshots" / commit)
        (cache / "refs").mkdir(exist_ok=True)
        (cache / "refs/main").write_text(commit)
        folders._from_hub.cache_clear()

    cache = tmp_path / "models--maker--model"
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    publish("a" * 40)
    before = model_identity("maker/model")
    publish("b" * 40)
    assert model_identity("maker/model") != before == model_identity("maker/model@" + "a" * 40)


def test_pickled_weights_are_refused(tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(CaspoError, match="Pickled weights are not loaded"):
        model_folder(str(folder))


@pytest.mark.parametrize("kind", ["llama", "own"])
def test_code_in_a_models_folder_is_never_run(kind, tiny_model, tmp_path, caspo):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}
    config = json.loads((folder / "config.json").read_text()) | {"model_type": kind, "auto_map": classes}
    (folder / "config.json").write_text(json.dumps(config))
    status, _, error = caspo("solve", "1 + 1?", "--model", folder, "--set", "evaluate.max_tokens=2")
    assert status == (0 if kind == "llama" else 2), error
    assert not (tmp_path / "ran").exists()
