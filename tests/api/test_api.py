import asyncio
import json
import pkgutil
import runpy
import shutil
import signal
import threading
from pathlib import Path

import numpy as np
import pytest

import caspo as api
from caspo.api.arguments import as_overrides, as_source
from caspo.core.running import handling, run_coroutine
from caspo.models.folders import model_card
from caspo.recipe.load import load_recipe
from caspo.runs.naming import default_folder


def in_a_notebook(call):
    async def cell():
        return call()

    return asyncio.run(cell())


def test_every_name_loads_and_none_is_a_subpackage():
    assert all(getattr(api, name).__name__ == name for name in api.__all__)
    assert not set(api.__all__) & {module.name for module in pkgutil.iter_modules(api.__path__)}
    assert not hasattr(api, "rnu")


def test_version(caspo):
    assert caspo("--version")[:2] == (0, f"caspo {api.__version__}\n")


@pytest.mark.parametrize("text", ["null", "[a, b]", "{question}", "a=b, c\n\x85 😀", "1e-5"])
def test_overrides_are_python_values_and_text_stays_text(text):
    overrides = {
        "prompt": text + "{question}",
        "data": {"columns.answer": text, "where": {"meta.level": (3, text)}, "test": [Path("a,b.csv")]},
        "train.lora": None,
        "train.learning_rate": np.float64(1e-5),
        "engine.options": {"flag": text},
    }
    recipe = load_recipe("demo", as_overrides(overrides))
    assert (recipe.prompt, recipe.data.columns.answer) == (text + "{question}", text)
    assert (recipe.data.where, recipe.data.test) == ({"meta.level": ["3", text]}, ["a,b.csv"])
    assert (recipe.train.lora, recipe.train.learning_rate, recipe.engine.options) == (None, 1e-5, {"flag": text})
    assert load_recipe(as_source({"extends": "demo", "name": "demo"} | overrides)) == recipe


def test_code_is_given_by_a_name_that_can_be_imported():
    assert as_overrides({"critic.kind": json.loads}) == [{"critic": {"kind": "json:loads"}}]
    with pytest.raises(api.CaspoError, match="top level of a file"):
        as_overrides({"critic.kind": lambda: 0})


def test_the_api_and_the_command_line_choose_the_same_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    given = as_overrides({"rounds": 2, "train": {"lora": None}, "tracking.enabled": False})
    assert default_folder("demo", given) == default_folder("demo", ["rounds=2", "train.lora=null"]) != "runs/demo"
    assert default_folder({"model": "a/b"}, []) != default_folder({"model": "a/c"}, [])


def test_a_run_and_its_model_work_in_a_running_loop(run):
    def cell():
        shutil.rmtree("run/round-1/evaluate/held-out/greedy")
        again = api.run(run.recipe, out=run, overrides={"rounds": 1})
        with api.load(again) as model:
            return again, model, model.solve(first["question"], "greedy"), model.solve(["1 + 1?", "2 + 2?"])

    first = run.attempts().to_pylist()[0]
    again, model, greedy, searched = in_a_notebook(cell)
    assert again.summary == json.loads(Path("run/summary.json").read_text())
    assert model.name == again.model == again.summary["rounds"][1]["model"]
    assert (greedy.answer, greedy.text) == (first["answer"], first["response"])
    assert [(each.question, each.strategy) for each in searched] == [("1 + 1?", "cat"), ("2 + 2?", "cat")]
    with pytest.raises(api.CaspoError, match="closed"):
        model.solve("1 + 1?")


def test_ctrl_c_in_a_running_loop_cancels_the_work_and_waits_for_its_cleanup():
    async def work():
        try:
            await asyncio.sleep(0.05)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            await asyncio.sleep(30)
        finally:
            await asyncio.sleep(0.01)
            cleaned.append(True)

    def cell():
        with pytest.raises(KeyboardInterrupt):
            run_coroutine(work())
        return list(cleaned)

    cleaned = []
    assert in_a_notebook(cell) == [True]


def test_an_exit_inside_the_work_reaches_the_caller():
    async def work():
        raise SystemExit(3)

    with pytest.raises(SystemExit):
        in_a_notebook(lambda: run_coroutine(work()))


def test_another_thread_leaves_signals_alone():
    def work():
        with handling(signal.SIGTERM, print):
            return signal.getsignal(signal.SIGTERM)

    assert asyncio.run(asyncio.to_thread(work)) == signal.getsignal(signal.SIGTERM) != work()


def test_pairs_and_attempts_are_tables_that_agree_with_the_summary(run):
    assert run.pairs().equals(run.pairs(1)) and run.pairs()["round"].to_pylist() == [1] * 7
    for result in [each["validation"] for each in run.summary["rounds"]] + run.summary["results"]:
        table = run.attempts(result["benchmark"], result["strategy"], result["round"])
        assert (len(table), np.mean(table["score"].to_pylist())) == (result["n"], pytest.approx(result["accuracy"]))
    with pytest.raises(api.CaspoError, match="held-out by cat in round 1"):
        run.attempts("held-out", "cat", round=0)


def test_a_run_names_its_best_round_wherever_it_lies_and_however_far_it_is(run):
    shutil.move("run", "moved")
    assert api.open_run("moved").model.startswith(str(Path("moved/round-1/train").resolve()))
    shutil.rmtree("moved/round-1/validate")
    assert api.open_run("moved").model.startswith(str(Path("moved/sft").resolve()))
    later = api.run("tiny.json", "later", {"model": "moved", "rounds": 0, "sft.problems": 0, "search.paths": 1})
    assert later.model == later.recipe["model"] == api.open_run("moved").model
    shutil.rmtree("moved/round-0")
    with pytest.raises(api.CaspoError, match="no best round yet"):
        api.load("moved")


def test_a_models_own_file_gives_only_the_settings_that_travel_with_it(run):
    card, own = Path(run.model, "caspo.json"), model_card(run.model)
    code = {"critic": {"kind": "own.py:a"}, "data": {"rule": "own.py:a"}, "engine": {"options": {"a": 1}}}
    code |= {"model": "elsewhere", "evaluate": own["evaluate"] | {"strategies": ["own.py:a"]}}
    card.write_text(json.dumps({"settings": own | code}))
    assert model_card("run") == own | {"data": {"rule": "checker"}} and own["evaluate"] == {"max_tokens": 64}
    card.write_text("[")
    with pytest.raises(api.CaspoError, match="is damaged"):
        api.load(run)


def test_solve_answers_a_file_without_answers_and_evaluate_saves_each_answer(run, caspo):
    Path("ask.csv").write_text("id,question\nb,1 + 1?\na,2 + 2?\n")
    status, output, _ = caspo("solve", "--file", "ask.csv", "--model", "run", "--strategy", "greedy")
    solved = list(map(json.loads, output.splitlines()))
    assert (status, [(each["id"], each["question"]) for each in solved]) == (0, [("b", "1 + 1?"), ("a", "2 + 2?")])
    Path("quiz.csv").write_text("question,answer\n1 + 1?,2\n2 + 2?,4\n")
    command = ["evaluate", "--model", "run", "--benchmark", "quiz.csv", "--answers", "saved/answers.jsonl"]
    assert caspo(*command)[0] == 0
    saved = list(map(json.loads, Path("saved/answers.jsonl").read_text().splitlines()))
    assert [(each["gold"], each["answer"]) for each in saved] == [
        ("2", solved[0]["answer"]),
        ("4", solved[1]["answer"]),
    ]
    assert caspo(*command)[::2] == (2, "caspo: saved/answers.jsonl exists. Choose another name, or move it.\n")
    assert caspo("solve", "--model", "run")[0] == caspo("solve", "1?", "--file", "ask.csv", "--model", "run")[0] == 2


def test_grade():
    assert api.grade("1/2", "\\boxed{0.5}") and not api.grade(3, "\\boxed{4}")


def test_the_example_runs(run, monkeypatch, capsys):
    shutil.copytree("run", "runs/example")
    monkeypatch.setattr("sys.argv", ["example", "tiny.json"])
    runpy.run_path(str(Path(__file__).parents[2] / "examples/train_and_ask.py"))
    output = capsys.readouterr().out
    assert "Round 1: 16.7% right" in output and "Answer: " in output
