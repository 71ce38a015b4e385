import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from caspo.doctor.checks import machine_checks, recipe_checks
from caspo.recipe.load import load_recipe
from caspo.training.memory import GB
from tests.loop import sets
from tests.tiny import make_model

OWN_CRITIC = "from caspo.critics.critic import Critic\nclass mine(Critic):\n    async def review(self, *_): ...\n"
QWEN_7B = {
    "num_hidden_layers": 28,
    "hidden_size": 3584,
    "intermediate_size": 18944,
    "num_attention_heads": 28,
    "num_key_value_heads": 4,
    "vocab_size": 152064,
}


@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [
        ("caspo.cli.app", "torch transformers pydantic pyarrow mlflow kfp boto3 sympy"),
        (
            "caspo.stages.sequence, caspo.stages.pair, caspo.stages.report, caspo.doctor.checks",
            "torch transformers kfp",
        ),
        ("caspo.method.search, caspo.method.pairs, caspo.method.steps", "torch pyarrow caspo.store caspo.engines"),
    ],
)
def test_light_modules_import_no_heavy_ones(modules, unwanted):
    loaded = subprocess.check_output([sys.executable, "-c", f"import sys, {modules}; print(*sys.modules)"], text=True)
    assert not set(unwanted.split()) & set(loaded.split())


def test_grade_prints_each_row_in_order_with_correct_set(tmp_path, caspo):
    rows = [{"id": 1, "gold": "1/2", "response": "\\boxed{0.5}", "correct": False}, {"gold": 3, "response": ""}]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    status, output, _ = caspo("grade", tmp_path / "rows.jsonl")
    assert (status, list(map(json.loads, output.splitlines()))) == (
        0,
        [rows[0] | {"correct": True}, rows[1] | {"correct": False}],
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "deno"], "one of: demo"),
        (["run", "--set", "round=1"], "Did you mean rounds"),
        (["run", "--set", "data.train=absent.csv"], "absent.csv"),
        (["run", "--set", "data.train=problems.csv"], "run with --set sft.problems=0."),
        (["run", "--out", "problems.csv"], "is a file"),
        (["stage", "train", "--out", "out"], "needs --round"),
        (["stage", "train", "--out", "out", "--round", "1"], "has not been made yet"),
        (["stage", "generate", "--out", "out", "--round", "1", "--shard", "1"], "from 0 to 0"),
        (["stage", "trian", "--out", "out"], "The stages are"),
        (["solve", "Why?", "--model", "./absent"], "config.json"),
        (["solve", "Why?", "--model", "./absent", "--strategy", "best"], "choose from"),
        (["grade", "problems.csv"], "line 2: there is no gold"),
    ],
)
def test_bad_input_exits_2_with_one_message(tmp_path, monkeypatch, caspo, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "problems.csv").write_text("question,answer\n" + "".join(f"What is {n} + 0?,{n}\n" for n in range(9)))
    status, output, error = caspo(*arguments)
    assert (status, output, error.count("\n")) == (2, "", 1)
    assert message in error


def test_doctor_passes_a_sound_recipe_and_names_each_fault(tiny_model, caspo):
    assert caspo("doctor", "smoke", *sets(f"model={tiny_model}"))[0] == 0
    faults = sets(f"model={tiny_model}", "train.max_length=20", "critic.kind=judge", "critic.judge.model=./absent")
    status, output, error = caspo("doctor", "smoke", *faults, "--gpu-memory", 1)
    assert status == 2 and "Raise train.max_length" in output
    assert "Mend: context, engine memory, training memory, judge." in error


def test_doctor_counts_a_sleeping_server_against_training(tiny_model):
    def gigabytes(kind):
        checks = recipe_checks(load_recipe("smoke", [f"model={tiny_model}", f"engine.kind={kind}"]))
        return int(next(each.detail for each in checks if each.name == "training memory").split()[1])

    assert gigabytes("sglang") == gigabytes("transformers") + 2


def test_doctor_minds_the_judges_context(tiny_model):
    recipe = load_recipe("smoke", [f"model={tiny_model}", "critic.kind=judge", f"critic.judge.model={tiny_model}"])
    assert [check.name for check in recipe_checks(recipe) if not check.ok] == ["judge context"]


@pytest.mark.parametrize(
    "source",
    [
        "def mine(:",
        "class mine: ...",
        OWN_CRITIC + "    def own_model(self): raise ValueError('no')",
        OWN_CRITIC + "    def readiness(self): raise ValueError('no')",
    ],
)
def test_doctor_prints_its_table_when_a_users_critic_is_broken(tiny_model, tmp_path, caspo, source):
    (tmp_path / "own.py").write_text(source)
    settings = sets(f"model={tiny_model}", f"critic.kind={tmp_path / 'own.py'}:mine")
    status, output, error = caspo("doctor", "smoke", *settings)
    assert status == 2 and "Mend: critic and strategies." in error and "training memory" in output
    assert ("ValueError: no" in output) == ("raise" in source)


def test_too_few_gpus_and_an_old_driver_are_named():
    recipe = load_recipe("qwen2.5-math-7b", ["engine.kind=sglang"])
    assert [check.name for check in machine_checks(recipe, [(80 * GB, 535)] * 2) if not check.ok] == ["GPUs", "driver"]
    assert all(check.ok for check in machine_checks(recipe, [(80 * GB, 580)] * 4))


def test_every_benchmark_runs_from_its_real_file(public_data, tmp_path, caspo):
    model = make_model(tmp_path, max_position_embeddings=32768)
    settings = sets(f"data.benchmarks_dir={public_data / 'benchmarks'}", "evaluate.max_tokens=3")
    benchmarks = ["--benchmark", "math", "transfer", "aime25", "gsm8k"]
    _, output, _ = caspo("evaluate", "--model", model, *benchmarks, "--limit", 2, "--json", *settings)
    results = json.loads(output)
    assert len({result["benchmark"] for result in results}) == 12
    assert all(result["n"] == 2 and result["generated_tokens"] >= 2 for result in results)


def test_the_layers_check_fails_on_an_upward_import(tmp_path):
    root = Path(__file__).parents[2]
    shutil.copytree(root / "caspo", tmp_path / "caspo", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(root / "pyproject.toml", tmp_path)
    (tmp_path / "caspo/method/upward.py").write_text("from caspo.stages import train\n")
    command = [Path(sys.executable).with_name("lint-imports"), "--no-cache"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and "caspo.method is not allowed to import caspo.stages" in done.stdout
