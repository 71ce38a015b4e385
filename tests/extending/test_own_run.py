"""One round with a user's critic and strategy, and one with a method that is new."""

import json

from caspo.core.records import Pair
from caspo.recipe.builtin import METHODS
from caspo.runs.run import Run
from caspo.tracking.tracked import parent
from tests.loop import sets

CRITIC = """
from caspo.grading.reference import Reference

def mine(problem, steps, finished):
    return Reference(problem).labels(steps, finished)
"""
STRATEGY = """
async def mine(question, model):
    return min(await model.sample(), key=lambda solution: len(solution.text))
"""
METHOD = """
from caspo.core.records import Pair
from caspo.recipe.methods import WholeSolutionMethod

def first_steps(solutions, pairing):
    for each in solutions:
        pairing.outcomes["wrong"] += 1
        prompt, step = each.prompt_ids, each.steps[0]
        yield Pair(each.problem_id, "wrong", prompt, step.token_ids, [], len(prompt), "", step.text, "")

mine = WholeSolutionMethod(pairs=first_steps, has_rejected_side=False, preset={"train": {"dpo_weight": 0}})
"""


def test_a_run_with_a_users_critic_and_strategy(caspo, loop_recipe, warmed, code, tmp_path):
    critic, strategy = code(CRITIC, "labels.py"), code(STRATEGY, "my code/a@b <i>.py")
    options = sets("rounds=1", f"critic.kind={critic}", f"evaluate.strategies={strategy}")
    command = ["run", loop_recipe, "--out", warmed, *options]
    status, _, error = caspo(*command)
    assert status == 0, error
    run, summary = Run.open(str(warmed)), json.loads((warmed / "summary.json").read_text())
    wrong = [pair for pair in run.store.require("round-1/pair").read("pairs", Pair) if pair.kind == "wrong"]
    assert wrong and all(pair.chosen_text != pair.rejected_text for pair in wrong)
    assert summary["rounds"][1]["critic_tokens"] > 0
    name = "a_b__i_.mine"
    assert summary["results"][-1]["strategy"] == name
    assert (warmed / f"round-{summary['best_round']}/evaluate/held-out/{name}/shard-0/manifest.json").exists()
    assert f"held-out.{name}.accuracy" in [point[0] for point in parent(run, [], True).figures["results"]]

    for file, source, key in (("my code/a@b <i>.py", STRATEGY, "strategy"), ("labels.py", CRITIC, "critic")):
        code(source + "# edited", file)
        status, _, error = caspo(*command)
        assert status == 2 and f"{key}.source was" in error

    for file in ("my code/a@b <i>.py", "labels.py"):
        code(f"open({str(tmp_path / 'ran')!r}, 'w')", file)
    assert caspo("report", warmed, "--out", tmp_path / "page.html")[0] == caspo("export", warmed)[0] == 0
    assert name in (tmp_path / "page.html").read_text() and not (tmp_path / "ran").exists()


def test_a_method_is_one_file_and_one_entry(caspo, loop_recipe, warmed, code, monkeypatch):
    monkeypatch.setitem(METHODS, "first-steps", code(METHOD))
    options = sets("method=first-steps", "rounds=1", "evaluate.strategies=greedy")
    status, _, error = caspo("run", loop_recipe, "--out", warmed, *options)
    assert status == 0, error
    summary = json.loads((warmed / "summary.json").read_text())
    assert (summary["method"], summary["rounds"][1]["pairs"]["wrong"]) == ("first-steps", 12 * 2)
    assert summary["rounds"][1]["trained_tokens"] > 0
