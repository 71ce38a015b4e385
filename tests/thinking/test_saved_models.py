import json
import shutil

import pytest
import torch
from transformers import GenerationConfig

from caspo.core.errors import CaspoError
from caspo.models.adapters import base_of
from caspo.models.codec import Codec
from caspo.models.folders import model_folder, model_identity
from caspo.recipe.schema import TrainSettings
from caspo.training.saving import save_model
from tests.thinkers import add_template
from tests.tiny import EOS, make_model, plain_model

IDS = torch.tensor([[5, 9, 40, 7]])


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CASPO_CACHE", str(tmp_path / "cache"))


def change(file, **values):
    file.write_text(json.dumps(json.loads(file.read_text()) | values))


def adapter_on(base, folder, **settings):
    """Returns its logits too."""
    from peft import LoraConfig, get_peft_model

    config = LoraConfig(r=2, init_lora_weights=False, **{"target_modules": ["q_proj", "v_proj"]} | settings)
    model = get_peft_model(plain_model(base, "float32"), config)
    model.save_pretrained(folder, save_embedding_layers=False)
    return folder, model(IDS).logits


@pytest.mark.parametrize("tokenizer_end", ["<|eos|>", "<|im_end|>"])
def test_a_base_model_is_trained_to_its_own_end_which_its_saved_form_lists(tiny_model, tmp_path, tokenizer_end):
    base = add_template(shutil.copytree(tiny_model, tmp_path / "base"), "qwen2_5_base", tuned=False)
    change(base / "tokenizer_config.json", eos_token=tokenizer_end)
    save_model(base, {}, TrainSettings(), tmp_path / "saved")
    before, after = Codec(base), Codec(tmp_path / "saved")
    assert before.end_id == after.end_id == EOS
    listed = GenerationConfig.from_pretrained(tmp_path / "saved").eos_token_id
    assert listed == [EOS, before.tokenizer.convert_tokens_to_ids("<|im_end|>")]


def test_a_saved_model_keeps_its_companions_and_nothing_of_the_other_model_s(tiny_model, tmp_path):
    start = shutil.copytree(tiny_model, tmp_path / "start")
    kept = {"preprocessor_config.json", "processor_config.json", "chat_template.json", "tekken.json", "LICENSE"}
    dropped = {"caspo.json", "caspo-confidence.json", "README.md", "MLmodel", "tokenizer.py", "optimizer.pt", ".env"}
    for name in kept | dropped:
        (start / name).write_text("{}")
    save_model(start, {}, TrainSettings(), tmp_path / "saved")
    assert {file.name for file in (tmp_path / "saved").iterdir()} == kept | {file.name for file in tiny_model.iterdir()}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("settings", [{}, {"use_dora": True}, {"target_modules": ["q_proj", "lm_head"]}])
def test_an_adapter_becomes_a_plain_model_with_the_same_logits(tmp_path, settings):
    base = make_model(tmp_path / "base", tie_word_embeddings=True)
    (base / "caspo-confidence.json").write_text("{}")
    adapter, logits = adapter_on(base, tmp_path / "adapter", **settings)
    assert not list(model_folder(str(adapter), weights=False).glob("*.safetensors"))
    merged = model_folder(str(adapter))
    assert torch.allclose(plain_model(merged, "float32")(IDS).logits, logits, atol=1e-4)
    assert not torch.allclose(plain_model(base, "float32")(IDS).logits, logits, atol=1e-2)
    assert Codec(merged).end_id == Codec(base).end_id and not (merged / "caspo-confidence.json").exists()


def test_an_adapter_changes_with_its_base_and_is_refused_on_one_that_it_does_not_fit(tmp_path):
    adapter, _ = adapter_on(make_model(tmp_path / "base"), tmp_path / "adapter")
    before = model_identity(str(adapter))
    make_model(tmp_path / "base", num_hidden_layers=1)
    assert model_identity(str(adapter)) != before
    with pytest.raises(CaspoError, match="cannot be merged into its base"):
        model_folder(str(adapter))
    change(adapter / "adapter_config.json", base_model_name_or_path=str(adapter))
    (adapter / "config.json").write_text("{}")
    with pytest.raises(CaspoError, match="is an adapter too"):
        model_folder(str(adapter))


@pytest.mark.parametrize(
    ("place", "settings", "found"),
    [
        ("someone/adapter", {"base_model_name_or_path": "org/base", "revision": "v2"}, ("org/base@v2", True)),
        ("someone/adapter", {"base_model_name_or_path": "private"}, ("private", True)),  # the hub's, not the folder
        ("someone/adapter", {"base_model_name_or_path": "./private"}, None),
        ("someone/adapter", {"base_model_name_or_path": "s3://mine/base"}, None),
        ("s3://mine/adapter", {"base_model_name_or_path": "s3://mine/base"}, ("s3://mine/base", False)),
        ("s3://mine/adapter", {"base_model_name_or_path": "s3://other/base"}, None),
        ("s3://mine/adapter", {"base_model_name_or_path": "./private"}, None),
        (".", {"base_model_name_or_path": "models:/champion@prod"}, None),
        (".", {"base_model_name_or_path": "s3://mine/base"}, None),
        (".", {"base_model_name_or_path": None}, None),
        (".", {"base_model_name_or_path": "private", "megatron_config": {"a": 1}, "megatron_core": "mine"}, None),
        (".", {"base_model_name_or_path": "private", "peft_type": "PROMPT_TUNING"}, None),
    ],
)
def test_what_an_adapter_s_file_can_reach(tmp_path, monkeypatch, place, settings, found):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private").mkdir()
    (tmp_path / "private" / "config.json").write_text("{}")
    (tmp_path / "adapter_config.json").write_text(json.dumps({"peft_type": "LORA"} | settings))
    if found:
        assert base_of(tmp_path, place, place == ".") == found
    else:
        with pytest.raises(CaspoError):
            base_of(tmp_path, place, place == ".")
