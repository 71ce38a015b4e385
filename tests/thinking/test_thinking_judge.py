import asyncio

import pytest

from caspo.core.errors import CaspoError
from caspo.core.records import Problem, Span, Trace, Turn
from caspo.core.thinking import is_thinking
from caspo.critics.critic import critic_of, fingerprint_of
from caspo.critics.judge import JudgeLabeller
from caspo.engines.chat import EngineChat
from caspo.engines.openai import connect
from caspo.engines.protocol import Completion
from caspo.models.prompting import prompt_of
from caspo.recipe.load import build_recipe
from tests.judge import judge_server
from tests.scripted import scripted_solver, solution_of
from tests.thinkers import FAMILIES, options_of, written

PROBLEM = Problem("p", "What is 3 + 4?", "7", earlier_turns=[Turn("system", "Be brief.")])
WORK = "3 + 3 = 6\n6 + 1 = 9\n\\boxed{9}"


class TwoFaced:
    """It first writes `text`. After the cue, it finds a step wrong while it thinks, and correct once it speaks."""

    context_length = 10_000

    def __init__(self, codec, text, finish):
        self.codec, self.text, self.finish, self.prompts = codec, text, finish, []

    async def generate(self, request):
        self.prompts.append(prompt := self.codec.decode(request.prompt_ids))
        cued = " wrong" if is_thinking(prompt) else " correct"
        ids = self.codec.encode_turn(cued if prompt.endswith("Verdict:") else self.text)
        return Completion(Trace(ids, *([value] * len(ids) for value in (0.1, -0.01, 5, -9.0))), self.finish)


def labeller(codec, chat, *overrides):
    solver = scripted_solver(codec, {}, *overrides)
    return JudgeLabeller(PROBLEM, chat, codec, solver.recipe), solution_of(solver, WORK)


@pytest.mark.parametrize("template", FAMILIES)
@pytest.mark.parametrize(("reply", "finish"), [(None, "length"), (None, "end"), ("Fine.", "end")])
def test_a_judge_s_thinking_is_neither_its_verdict_nor_its_correction(tiny_codec, codec_of, template, reply, finish):
    codec = codec_of(template)
    text = written(scripted_solver(codec, {}, *options_of(template)), "6 + 1 = 7\nVerdict: wrong", reply)
    chat = EngineChat(TwoFaced(codec, text, finish), codec, FAMILIES[template][1])
    for reasoning in ("true", "false"):
        judge, solution = labeller(tiny_codec, chat, f"critic.judge.reasoning={reasoning}")
        assert asyncio.run(judge.check(solution, 0, Span("3 + 3 = 6", [9]))) == "correct"
    assert asyncio.run(judge._correction(solution, 1)) is None


def test_a_template_that_refuses_a_system_turn_serves_the_policy_and_the_judge(codec_of):
    codec = codec_of("gemma")
    engine = TwoFaced(codec, "Fine.", "end")
    judge, solution = labeller(codec, EngineChat(engine, codec))
    assert asyncio.run(judge.label(solution)).labels[0] == "correct"
    assert "Be brief." in engine.prompts[0] and "Be brief." in codec.decode(prompt_of(codec, judge.recipe, PROBLEM))


@pytest.mark.parametrize(
    ("message", "finish", "label"),
    [
        ({"content": "Verdict: wrong"}, "length", "unknown"),
        ({"content": "Verdict: wrong\n</think>\nVerdict: correct"}, "length", "correct"),
        ({"content": None, "reasoning_content": "Verdict: wrong"}, "length", "unknown"),
        ({"content": "Verdict: wrong", "reasoning": "Verdict: wrong"}, "length", "unknown"),
        ({"content": "Verdict: correct", "reasoning": "Verdict: wrong"}, "stop", "correct"),
        ({"content": "analysisVerdict: wrong.assistantfinalVerdict: correct"}, "stop", "correct"),
        ({"content": "[THINK]Verdict: wrong[/THINK]Hm."}, "stop", "unknown"),
        ({"content": [{"type": "thinking", "text": "No."}, {"type": "text", "text": "Yes."}]}, "stop", "correct"),
    ],
)
def test_a_judge_at_a_url_gets_its_own_options_and_keeps_its_thinking(tiny_codec, message, finish, label):
    async def check(url):
        settings = {"url": url, "chat_template_kwargs": {"enable_thinking": "true"}}
        async with connect(build_recipe({"model": "m", "critic": {"judge": settings}}, [], "").critic.judge) as chat:
            judge, solution = labeller(tiny_codec, chat)
            return await judge.check(solution, 0, Span("3 + 3 = 6", [9]))

    with judge_server(lambda body: (200, {"choices": [{"message": message, "finish_reason": finish}]})) as server:
        assert asyncio.run(check(f"http://127.0.0.1:{server.server_port}/v1")) == label
    assert server.seen[0].body["chat_template_kwargs"] == {"enable_thinking": True}


def test_a_judge_s_options_are_in_its_fingerprint_and_are_checked_before_any_stage(tiny_model):
    def critic(*overrides):
        values = {"model": "m", "critic": {"kind": "judge", "judge": {"model": str(tiny_model)}}}
        return critic_of(build_recipe(values, overrides, ""))

    changed = critic("critic.judge.chat_template_kwargs.enable_thinking=false")
    assert fingerprint_of(changed).keys() - fingerprint_of(critic()).keys() == {"critic.judge.chat_template_kwargs"}
    with pytest.raises(CaspoError, match=r"critic\.judge\.chat_template_kwargs\.enable_thinking is not an option"):
        changed.check()
