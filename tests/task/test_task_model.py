"""A chat with a checker, wherever a model meets it."""

import asyncio
import copy
import json
from dataclasses import replace

import pytest

from caspo.core.errors import CaspoError
from caspo.core.records import Problem, Turn
from caspo.critics.judge import JudgeLabeller
from caspo.critics.protocol import review
from caspo.critics.reference import VerbatimLabeller
from caspo.critics.rollout import RolloutLabeller
from caspo.inference.attempts import scored_attempt
from caspo.inference.forks import review_by_forks
from caspo.inference.policy import Policy, Solver
from caspo.models.prompting import chat_of
from caspo.recipe.load import build_recipe, load_recipe
from caspo.runs.obstacles import count_solutions, obstacle
from caspo.runs.run import DECODING
from tests.core.test_judge import ScriptedJudge
from tests.scripted import ScriptedEngine, solution_of
from tests.tiny import EOT, TEMPLATE

RIGHT, WRONG = "SELECT name\nFROM cats\nWHERE 2 + 2 = 5", "SELECT name\nFROM dogs\nWHERE 2 + 2 = 5"
EARLIER = [Turn("user", "Tables?"), Turn("assistant", "Two.")]
PROBLEM = Problem("p", "No cats.", "", RIGHT, "checker", None, [], EARLIER, "data.rule", json.dumps({"table": "cats"}))
PROMPT = "system\nUse SQL.user\nTables?assistant\nTwo.user\nNo cats.assistant\n"


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    file = tmp_path_factory.mktemp("task") / "table.py"
    file.write_text("def check(problem, response): return problem.row['table'] in response")
    values = {"model": "m", "system": "Use SQL.", "steps": {"delimiter": "line"}, "data": {"rule": f"{file}:check"}}
    return build_recipe(values, [], "test")


@pytest.fixture
def solver_of(recipe, tiny_codec):
    def make(solutions):
        engine = ScriptedEngine(tiny_codec, [], solutions)
        solver = Solver(Policy(engine, tiny_codec, recipe), PROBLEM, 200)
        engine.prompt_ids = solver.prompt_ids
        return solver

    return make


def test_the_whole_chat_and_no_talk_of_boxes_reach_every_strategy(solver_of, tiny_codec):
    solver = solver_of({RIGHT: 1})
    asyncio.run(scored_attempt(solver, "dipt"))
    assert tiny_codec.decode(solver.prompt_ids) == PROMPT
    assert tiny_codec.decode(solver.policy.engine.requests[0].prompt_ids).startswith(PROMPT[:-10])


def test_a_rows_system_turn_and_a_users_prompt_win(recipe):
    own = replace(PROBLEM, earlier_turns=[Turn("system", "Own.")])
    chat = chat_of(recipe.model_copy(update={"prompt": "Q: {question}"}), own)
    assert [turn["content"] for turn in chat] == ["Own.", "Q: No cats."]


def test_system_is_text_and_in_the_fingerprint_only_when_set():
    assert load_recipe("demo", ["system={be} [brief]"]).values(*DECODING)["system"] == "{be} [brief]"
    assert "system" not in load_recipe("demo", ["system=x", "system=null"]).values(*DECODING)


@pytest.mark.parametrize("question", ["Hi", "Hi <|eot|>"])
@pytest.mark.parametrize(
    "template",
    [
        "{% if messages[0].role == 'system' %}{{ raise_exception('no system') }}{% endif %}" + TEMPLATE,
        TEMPLATE.replace("in messages", "in messages if message.role != 'system'"),
    ],
)
def test_a_template_without_a_system_turn_gets_it_in_the_users(tiny_codec, template, question):
    codec = copy.copy(tiny_codec)
    vars(codec).pop("_takes_a_system_turn", None)
    codec.tokenizer = copy.deepcopy(codec.tokenizer)
    codec.tokenizer.chat_template = template
    ids = codec.chat_ids([{"role": "system", "content": "Be brief."}, {"role": "user", "content": question}])
    assert (codec.decode(ids), ids.count(EOT)) == (f"user\nBe brief.\n\n{question}assistant\n", 1)
    codec.tokenizer.chat_template = "{{ raise_exception('roles must alternate') }}"
    with pytest.raises(CaspoError, match="refuses the turns user, user: roles must alternate"):
        codec.chat_ids([{"role": "user", "content": question}] * 2)


@pytest.mark.parametrize("strategy", ["self-consistency", "cat"])
def test_answers_vote_as_text_and_code_is_not_checked_as_arithmetic(solver_of, strategy):
    solver = solver_of({WRONG: 0.1, f"```sql\n{RIGHT}\n```": 0.45, RIGHT.replace("\n", " "): 0.45})
    made = asyncio.run(scored_attempt(solver, strategy))
    assert (made.answer.split(), made.score) == (RIGHT.split(), 1)
    assert made.branches[made.best].confidence > 0.5


def by_forks(solver, solution):
    async def work():
        return (await review_by_forks(solver, solution, (await solver.sample([])).trace))[0]

    return work()


def by_rollouts(solver, solution):
    return review(RolloutLabeller(solver, [solution], 1), solution, True)


def by_the_reference(solver, solution):
    return review(VerbatimLabeller(PROBLEM, solver.prompt_ids, solver.codec, solver.recipe), solution, True)


async def by_a_judge(solver, solution):
    judge = ScriptedJudge(lambda step: f"Verdict: {'wrong' if 'dogs' in step else 'correct'}", "```sql\nFROM cats\n```")
    labeller = JudgeLabeller(PROBLEM, judge, solver.codec, solver.recipe)
    reviewed = await labeller.confirm(solver, await review(labeller, solution, True))
    assert all("> system: Use SQL.\n> user: Tables?\n> assistant: Two." in prompt for prompt in judge.prompts)
    assert not any("boxed" in prompt for prompt in judge.prompts)
    return reviewed


@pytest.mark.parametrize("critic", [by_forks, by_rollouts, by_the_reference, by_a_judge])
def test_every_critic_finds_and_corrects_the_wrong_line(solver_of, tiny_codec, critic):
    solver = solver_of({WRONG: 0.6, RIGHT: 0.4})
    steps = asyncio.run(critic(solver, solution_of(solver, WRONG))).steps
    assert [step.label for step in steps] == ["correct", "wrong", None]
    correction = steps[1].correction
    assert (correction.text, tiny_codec.decode(correction.tail_ids)) == ("FROM cats\n", "WHERE 2 + 2 = 5")


def test_the_warm_up_and_the_online_rewards_ask_for_no_box(recipe, tiny_codec):
    from caspo.training.online import Grader
    from caspo.training.sft import example

    assert tiny_codec.decode(example(PROBLEM, tiny_codec, recipe)["input_ids"]) == PROMPT + RIGHT
    grader = Grader([PROBLEM], tiny_codec, recipe.model_copy(update={"method": "simple-rl-zero"}), 512)
    assert tiny_codec.decode(grader.prompt_ids[0]) == PROMPT
    assert grader.rewards(["0"] * 3, [[*tiny_codec.encode(text), EOT] for text in (RIGHT, WRONG, "")]) == [1, -0.5, -1]


def test_a_run_without_answers_is_not_told_to_ask_for_a_box(solver_of):
    cause = obstacle(count_solutions([solution_of(solver_of({}), "Hm")]), {}, "json")
    assert "no answer" in cause and "box" not in cause
