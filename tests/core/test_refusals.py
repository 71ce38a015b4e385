"""What cannot be trained or loaded is refused from its configuration, in one message, before any work."""

import json
import shutil
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file, save_file

from caspo.engines.protocol import Request
from caspo.models.codec import Codec, context_length
from caspo.recipe.load import load_recipe
from caspo.stages.model_checks import check_judge, check_policy
from caspo.training.checkpoints import State
from caspo.training.trainer import Trainer
from tests.embedded import assert_exact, generate
from tests.families import make_family
from tests.loop import sets
from tests.tiny import plain_model, random_pairs

FOUR_BITS = {"quantization_config": {"quant_method": "bitsandbytes", "load_in_4bit": True}}
UNKNOWN_BITS = {"quantization_config": {"quant_method": "squeezed"}}


def altered(model, folder, changes):
    shutil.copytree(model, folder)
    (folder / "config.json").write_text(json.dumps(json.loads((model / "config.json").read_text()) | changes))
    return folder


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (FOUR_BITS, "quantised with bitsandbytes"),
        ({"model_type": "t5", "is_encoder_decoder": True}, "encoder-decoder"),
        ({"model_type": "vit", "architectures": None}, "no causal language model"),
        ({"architectures": ["LlamaForSequenceClassification"]}, "Choose a causal language model"),
        ({"is_causal": False}, "see later ones"),
        ({"model_type": "next_year"}, "Upgrade transformers"),
        ({"hidden_act": "unheard_of"}, "transformers cannot load"),
    ],
)
def test_the_doctor_and_a_run_refuse_it_before_any_work(changes, cause, tiny_model, tmp_path, caspo):
    model = sets(f"model={altered(tiny_model, tmp_path / 'model', changes)}", "tracking.enabled=false")
    status, output, error = caspo("doctor", "smoke", *model)
    assert status == 2 and "Mend: model." in error and cause in " ".join(output.split())
    status, _, error = caspo("run", "smoke", "--out", tmp_path / "run", *model)
    assert (status, error.count("\n")) == (2, 1) and cause in error
    assert not list((tmp_path / "run").rglob("*.json"))


def test_the_preflight_refuses_without_torch_or_transformers(tiny_model, tmp_path):
    script = """
import sys
sys.modules.update(torch=None, transformers=None)
from caspo.doctor.checks import recipe_checks
from caspo.recipe.load import load_recipe
for model in sys.argv[1:]:
    print([check.name for check in recipe_checks(load_recipe("smoke", [f"model={model}"])) if not check.ok])
"""
    models = [without_context(tmp_path / "sound"), altered(tiny_model, tmp_path / "quantised", FOUR_BITS)]
    done = subprocess.run([sys.executable, "-c", script, *models], capture_output=True, text=True)
    assert done.stdout == "[]\n['model']\n", done.stderr


@pytest.mark.parametrize("changes", [FOUR_BITS, UNKNOWN_BITS])
def test_a_quantised_model_is_left_to_an_engine_that_may_load_it(changes, tiny_model, tmp_path, caspo, monkeypatch):
    monkeypatch.setitem(sys.modules, "bitsandbytes", None)
    model = altered(tiny_model, tmp_path / "model", changes)
    status, _, error = caspo("solve", "1 + 1?", "--model", model, "--set", "engine.kind=transformers")
    assert (status, error.count("\n")) == (2, 1) and "Set engine.kind to vllm or sglang" in error
    check_policy(load_recipe("smoke", [f"model={model}", "rounds=0", "sft.problems=0", "engine.kind=vllm"]))
    judged = [f"model={tiny_model}", "critic.kind=judge", f"critic.judge.model={model}"]
    check_judge(load_recipe("smoke", [*judged, "critic.judge.engine.kind=vllm"]))
    status, output, _ = caspo("doctor", "smoke", *sets(*judged, "critic.judge.engine.kind=transformers"))
    assert status == 2 and "is quantised with" in " ".join(output.split())


def test_an_fp8_checkpoint_answers_and_trains_as_its_expanded_weights_do(tiny_model, tmp_path):
    fp8 = {"quantization_config": {"quant_method": "fp8", "weight_block_size": [16, 16]}}
    packed, expanded = altered(tiny_model, tmp_path / "fp8", fp8), altered(tiny_model, tmp_path / "plain", {})
    weights = load_file(tiny_model / "model.safetensors")
    small = {name: (each * 64).to(torch.float8_e4m3fn) for name, each in weights.items() if "_proj" in name}
    scales = {f"{name}_scale_inv": torch.full_like(weights[name][::16, ::16], 1 / 64) for name in small}
    save_file(weights | small | scales, packed / "model.safetensors")
    save_file(weights | {name: each.float() / 64 for name, each in small.items()}, expanded / "model.safetensors")
    (completion,) = generate(Codec(packed), [Request([9, 10], 5)])
    assert_exact(plain_model(expanded), [9, 10], completion.trace)
    recipe = load_recipe("smoke", [f"model={packed}", "train.device=cpu", "train.precision=fp32"])
    check_policy(recipe)
    for start in (packed, expanded):
        trainer = Trainer(start, random_pairs(2), recipe.train, 0)
        list(trainer.steps(State(), "train"))
        trainer.save(start / "saved")
    torch.testing.assert_close(*(load_file(each / "saved/model.safetensors") for each in (packed, expanded)))
    assert "quantization_config" not in json.loads((packed / "saved/config.json").read_text())


def without_context(folder):
    config = json.loads((make_family(folder, "Gemma 3") / "config.json").read_text())
    del config["text_config"]["max_position_embeddings"]
    (folder / "config.json").write_text(json.dumps(config))
    return folder


def test_a_context_that_is_left_out_is_the_architectures_default(tmp_path, caspo):
    assert context_length(without_context(tmp_path)) == 131072
    assert caspo("solve", "1 + 1?", "--model", tmp_path, "--set", "evaluate.max_tokens=2")[0] == 0
