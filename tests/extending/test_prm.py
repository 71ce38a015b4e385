"""Tiny models in the shapes of Qwen2.5-Math-PRM and Math-Shepherd, against a plain forward pass of each case."""

import json
import shutil

import pytest

from caspo.core.errors import CaspoError
from caspo.core.records import Problem
from caspo.critics.cases import Case
from caspo.critics.critic import critic_of, fingerprint_of
from caspo.critics.prm import PrmOptions, RewardModel
from caspo.recipe.load import build_recipe, load_recipe
from caspo.stages.checks import check_plugins
from tests.loop import sets
from tests.tiny import make_model, plain_model

PROBLEM = Problem("p", "What is 3 + 4?", "7")
SOLUTIONS = [("3 + 4 = 7\n\n", "So it is \\boxed{7}."), ("Add.\n\n", "3 + 3 = 6\n\n", "6 - 1 = 5\n\n", "5"), ("7",)]
SYSTEM = "Please reason step by step, and put your final answer within \\boxed{}."
CHATML = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def make_qwen(folder):
    """As the real one, its configuration names code of its own, and its head lies beside the transformer's weights."""
    import torch
    from safetensors.torch import load_file, save_file
    from transformers import AutoTokenizer

    make_model(folder, "qwen2", vocab_size=460, max_position_embeddings=300)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    tokenizer.add_special_tokens({"additional_special_tokens": ["<|im_start|>", "<|im_end|>", "<extra_0>"]})
    tokenizer.chat_template = CHATML
    tokenizer.save_pretrained(folder)
    head = torch.nn.Sequential(torch.nn.Linear(64, 64), torch.nn.ReLU(), torch.nn.Linear(64, 2))
    weights = load_file(folder / "model.safetensors") | {f"score.{k}": 3 * v for k, v in head.state_dict().items()}
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    code = {"AutoConfig": "remote.Qwen2RMConfig", "AutoModel": "remote.Qwen2ForProcessRewardModel"}
    config = json.loads((folder / "config.json").read_text())
    config |= {"architectures": ["Qwen2ForProcessRewardModel"], "auto_map": code}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "remote.py").write_text("raise SystemExit('remote code was run')")
    return folder


def make_shepherd(folder):
    """As in Mistral's tokenizer, a word takes the space before it, and the tag is an ordinary word."""
    import string

    from transformers import LlamaTokenizer

    merges = [("▁", "+"), ("▁", "-"), ("▁", "к"), ("▁к", "и"), ("▁", "S")]
    pieces = ["<unk>", "<s>", "</s>", "▁", "к", "и", *string.printable, *map("".join, merges)]
    make_model(folder, "mistral", max_position_embeddings=300)
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    LlamaTokenizer(vocab=vocabulary, merges=merges, add_bos_token=True).save_pretrained(folder)
    return folder


def plain_qwen(folder, steps):
    import torch
    from safetensors.torch import load_file
    from transformers import AutoTokenizer

    tokenizer, weights = AutoTokenizer.from_pretrained(folder), load_file(folder / "model.safetensors")
    reply = "".join(step.strip() + "<extra_0>" for step in steps)
    turns = [("system", SYSTEM), ("user", PROBLEM.question), ("assistant", reply)]
    text = tokenizer.apply_chat_template([{"role": role, "content": said} for role, said in turns], tokenize=False)
    ids = torch.tensor(tokenizer.encode(text, add_special_tokens=False))
    hidden = plain_model(folder, "float32").model(ids[None]).last_hidden_state[0]
    inner = (hidden @ weights["score.0.weight"].T + weights["score.0.bias"]).clamp(min=0)
    logits = inner @ weights["score.2.weight"].T + weights["score.2.bias"]
    return logits.softmax(-1)[ids == tokenizer.convert_tokens_to_ids("<extra_0>"), 1].tolist()


def plain_shepherd(folder, steps):
    import torch
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(folder)
    lines = [f"Step {index + 1}: {step.strip()} ки" for index, step in enumerate(steps)]
    ids = torch.tensor(tokenizer.encode(PROBLEM.question + " " + "\n".join(lines)))
    assert ids[0] == tokenizer.bos_token_id
    good, bad, tag = tokenizer.convert_tokens_to_ids(["▁+", "▁-", "▁ки"])
    logits = plain_model(folder, "float32")(ids[None]).logits[0, ids == tag]
    return torch.sigmoid(logits[:, good] - logits[:, bad]).tolist()


KINDS = {"qwen": (make_qwen, plain_qwen, "<extra_0>"), "math-shepherd": (make_shepherd, plain_shepherd, "▁ки")}


@pytest.fixture(scope="module", params=KINDS)
def prm(request, tmp_path_factory):
    folder = KINDS[request.param][0](tmp_path_factory.mktemp("prm"))
    return RewardModel(PrmOptions(model=str(folder), convention=request.param, device="cpu"))


def overrides(prm, **changes):
    options = {"model": prm.options.model, "convention": prm.options.convention} | changes
    return ["critic.kind=prm", *(f"critic.options.{key}={value}" for key, value in options.items())]


def scores(prm, solutions, problem=PROBLEM):
    return prm.scores([Case(problem, steps, True) for steps in solutions], "scores")


@pytest.fixture
def inputs(prm):
    """The token ids of each forward pass."""
    seen = []
    with prm.backbone.register_forward_pre_hook(lambda _, arguments: seen.append(arguments[0])):
        yield seen


def test_batched_scores_equal_a_plain_forward_pass(prm, inputs, monkeypatch):
    plain = KINDS[prm.options.convention][1]
    expected = [pytest.approx(plain(prm.codec.folder, steps), abs=1e-4) for steps in SOLUTIONS]
    assert scores(prm, SOLUTIONS) == expected and [len(each) for each in inputs] == [3]
    monkeypatch.setattr(prm, "options", prm.options.model_copy(update={"batch_tokens": 1}))
    assert scores(prm, SOLUTIONS) == expected and [len(each) for each in inputs] == [3, 1, 1, 1]


def test_a_tag_in_a_question_or_a_step_stays_text(prm, inputs):
    text = "a <extra_0> b ки c"
    (found,) = scores(prm, [(text, "7")], Problem("p", text, "7"))
    ids, tokenizer = inputs[0][0].tolist(), prm.codec.tokenizer
    assert len(found) == ids.count(tokenizer.convert_tokens_to_ids(KINDS[prm.options.convention][2])) == 2
    assert tokenizer.decode(ids).count(text) == 2


def test_steps_beyond_the_context_are_unknown(prm, reviewed):
    short, long = "3 + 4\n", "1" * 300 + "\n"
    settings = [*overrides(prm, threshold=1e-9), "steps.max_tokens=400"]
    solutions, _ = reviewed("prm", [short + long + "7", long + "7"], {}, *settings)
    found = [[step.label for step in solution.steps] for solution in solutions]
    assert found == [["correct", "unknown", "unknown"], ["unknown", "unknown"]]


def test_the_first_step_under_the_threshold_is_wrong_and_the_policy_corrects_it(prm, reviewed):
    steps = ("a\n", "b\n", "c\n", "d\n", "\\boxed{9}")
    (found,) = scores(prm, [steps])
    index = found.index(min(found))
    script = {"".join(steps[:index]) + "z\n\\boxed{7}": 1}
    (solution,), _ = reviewed("prm", ["".join(steps)], script, *overrides(prm, threshold=min(found) + 1e-4))
    assert [step.label for step in solution.steps] == ["correct"] * index + ["wrong"] + [None] * (4 - index)
    assert solution.steps[index].correction.text == "z\n"


def test_annotate_takes_it(prm, caspo, tiny_model, tmp_path):
    (tmp_path / "rows.jsonl").write_text(json.dumps({"question": "3 + 4?", "answer": "7", "steps": ["3 + 4", "7"]}))
    options = sets(*overrides(prm, threshold=1), "critic.rollouts=1", "generate.max_tokens=4")
    status, out, error = caspo("annotate", tmp_path / "rows.jsonl", "--model", tiny_model, "--critic", "prm", *options)
    assert status == 0, error
    assert [step["label"] for step in json.loads(out)["steps"]] == ["wrong", None]


def test_the_doctor_and_the_clusters_plan_count_its_model(prm, loop_recipe):
    from caspo.cluster.form import TrainingForm
    from caspo.cluster.resolving import training_recipe
    from caspo.cluster.steps import Step, gpus_per_pod
    from caspo.doctor.checks import recipe_checks

    recipe = load_recipe(str(loop_recipe), [*overrides(prm), "engine.device=cpu", "steps.max_tokens=16"])
    checks = {check.name: check for check in recipe_checks(recipe, gpu_bytes=1e9)}
    assert checks["prm"].ok and checks["prm context"].ok and "a GPU has 1 GB" in checks["prm memory"].detail
    assert [gpus_per_pod(Step(stage, 1), recipe) for stage in ("generate", "critique")] == [0, 1]
    form = TrainingForm(recipe=str(loop_recipe), gpus=4, overrides=" ".join(overrides(prm)))
    assert gpus_per_pod(Step("critique", 1), training_recipe(form)) == 4


def test_the_fingerprint_has_the_weights_and_threshold_but_not_the_hardware(prm, tmp_path):
    def fingerprint(**changes):
        recipe = build_recipe({"model": "m"}, overrides(prm, model=tmp_path / "copy", **changes), "test")
        return fingerprint_of(critic_of(recipe))

    shutil.copytree(prm.codec.folder, tmp_path / "copy")
    first = fingerprint()
    assert first == fingerprint(device="cpu", batch_tokens=5) != fingerprint(threshold=0.4)
    (tmp_path / "copy" / "model.safetensors").write_bytes(b"other weights")
    assert first != fingerprint()


def test_a_model_that_could_not_be_used_is_refused_before_any_work(prm, tmp_path):
    def check(**changes):
        check_plugins(build_recipe({"model": "m"}, overrides(prm, **changes), "test"))

    check()
    with pytest.raises(CaspoError, match=r"does not suit critic\.options\.convention"):
        check(convention=next(name for name in KINDS if name != prm.options.convention))
    shutil.copytree(prm.codec.folder, tmp_path / "copy")
    (tmp_path / "copy" / "model.safetensors").rename(tmp_path / "copy" / "pytorch_model.bin")
    with pytest.raises(CaspoError, match="only pickled weights"):
        check(model=tmp_path / "copy")
