import asyncio
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from caspo.core.errors import CaspoError
from caspo.core.records import Pair, Problem, Solution, Trace
from caspo.critics import desk
from caspo.critics.judge import JudgeLabeller
from caspo.critics.judge_record import JudgeReply
from caspo.critics.protocol import review
from caspo.critics.written import written_step
from caspo.engines.protocol import ChatReply, Completion, TokenChoice
from caspo.recipe.load import build_recipe
from caspo.runs.run import Run
from caspo.stages.critique import critique
from caspo.stages.pair import pair
from caspo.store.artifacts import Store
from tests.scripted import scripted_solver, solution_of

PROBLEM = Problem("p", "What is 3 + 4?", "7")
FLAWED = "3 + 3 = 6\n6 + 1 = 99\n\\boxed{99}"


def finds_99(step):
    return "Verdict: wrong" if "99" in step else "Verdict: correct"


class ScriptedJudge:
    """With no `choices` it is like a judge at a URL."""

    def __init__(self, verdict=finds_99, correction="6 + 1 = 7", longest=10_000, choices=(), cut_off=False):
        self.verdict, self.correction, self.longest = verdict, correction, longest
        self.choices, self.cut_off = list(choices), cut_off
        self.prompts, self.openings = [], []

    async def reply(self, messages, max_tokens):
        assert [message["role"] for message in messages] == ["user"]  # Gemma's template refuses a system turn
        prompt = messages[-1]["content"]
        if len(prompt) > self.longest:
            return None
        self.prompts.append(prompt)
        if "should have written" in prompt:
            return ChatReply(self.correction, self.cut_off)
        return ChatReply(self.verdict(prompt.partition("New step:")[2]))

    async def continue_reply(self, messages, begun, max_tokens, stop):
        self.openings.append(begun)
        return self.choices if len(messages[-1]["content"]) <= self.longest else []


def judged(codec, judge, text=FLAWED, *overrides, problem=PROBLEM, alternative=None):
    """Two samples with this text are reviewed. Returns the steps of the first, and the replies about it."""
    solver = scripted_solver(codec, {}, *overrides)
    critic, solution = JudgeLabeller(problem, judge, codec, solver.recipe), solution_of(solver, text)
    if alternative:
        last = replace(solution.steps[-1], alternative=written_step(alternative, True, codec, solver.recipe.steps))
        solution = replace(solution, steps=[*solution.steps[:-1], last])

    async def both():
        return await asyncio.gather(*(review(critic, replace(solution, sample=number), True) for number in (0, 1)))

    return asyncio.run(both())[0].steps, [reply for reply in critic.replies if reply.sample == 0]


def labels(steps):
    return [step.label for step in steps]


def test_the_judge_stops_at_the_first_wrong_step_and_is_asked_each_thing_once(tiny_codec):
    judge = ScriptedJudge(correction="6 + 1 = 7\nAnd so on.")
    steps, replies = judged(tiny_codec, judge)
    assert labels(steps) == ["correct", "wrong", None]
    assert steps[1].correction.text == "6 + 1 = 7\n"
    assert len(judge.prompts) == 3
    assert replies == [
        JudgeReply("p", 0, 0, "step", "Verdict: correct", "correct"),
        JudgeReply("p", 0, 1, "step", "Verdict: wrong", "wrong"),
        JudgeReply("p", 0, 1, "correction", "6 + 1 = 7\nAnd so on."),
    ]


@pytest.mark.parametrize(
    ("judge", "note"),
    [
        (ScriptedJudge(correction="6 + 1 = 8"), "false calculation"),
        (ScriptedJudge(correction="So 6 + 1 = 7.\n\nHmm, but", cut_off=True), "critic.judge.max_tokens"),
    ],
)
def test_a_correction_that_is_dropped_leaves_its_reply_and_the_reason(tiny_codec, judge, note):
    steps, replies = judged(tiny_codec, judge)
    assert (steps[1].label, steps[1].correction, replies[-1].text) == ("wrong", None, judge.correction)
    assert note in replies[-1].note


@pytest.mark.parametrize(("reasoning", "choices"), [(True, []), (False, [TokenChoice(" wrong", 0.9, "", 0)])])
def test_a_long_reference_gives_way_to_the_answer_and_a_hopeless_prompt_is_unknown(tiny_codec, reasoning, choices):
    problem, setting = replace(PROBLEM, solution="Words. " * 500), f"critic.judge.reasoning={reasoning}"
    judge = ScriptedJudge(longest=1000, choices=choices)
    assert "wrong" in labels(judged(tiny_codec, judge, FLAWED, setting, problem=problem)[0])
    assert "The answer is 7" in judge.prompts[0]
    steps, replies = judged(tiny_codec, ScriptedJudge(longest=10, choices=choices), FLAWED, setting)
    assert labels(steps) == ["unknown"] * 3 and "does not fit" in replies[0].note


@pytest.mark.parametrize(("reasoning", "opening"), [(True, "Let us compute. First\n\nVerdict:"), (False, "Verdict:")])
def test_on_an_engine_the_verdict_is_read_from_the_token_after_any_reasoning(tiny_codec, reasoning, opening):
    judge = ScriptedJudge(lambda _: "Let us compute. First", choices=[TokenChoice(" Yes", 0.75, " No", 0.2)])
    steps, (reply,) = judged(tiny_codec, judge, "\\boxed{7}", f"critic.judge.reasoning={reasoning}")
    assert (labels(steps), reply.text, reply.probability) == (["correct"], opening + " Yes", 0.75)
    assert (judge.openings, len(judge.prompts)) == ([opening], reasoning)


def test_where_the_tokens_name_no_verdict_the_reasoning_is_read(tiny_codec):
    judge = ScriptedJudge(choices=[TokenChoice(" We", 0.75, " The", 0.2)])
    assert labels(judged(tiny_codec, judge)[0]) == ["correct", "wrong", None]


def test_a_judge_whose_tokens_contradict_its_reasoning_has_no_verdict(tiny_codec):
    judge = ScriptedJudge(choices=[TokenChoice(" correct", 0.75, " wrong", 0.2)])
    assert labels(judged(tiny_codec, judge)[0]) == ["correct", "unknown", "unknown"]


@pytest.mark.parametrize(
    ("verdict", "text", "expected"),
    [
        ("correct", "3 + 3 = 6\n\\boxed{6}", ["correct", "wrong"]),
        ("correct", "3 + 3 = 6\nThe answer is 6.", ["correct", "wrong"]),
        ("correct", "\\boxed{6}\nDone.", ["wrong", None]),
        ("correct", "First \\boxed{6}\nThen \\boxed{7}", ["correct", "correct"]),
        ("correct", "Let me see\nI give up", ["correct", "unknown"]),
        ("wrong", "3 + 4 = \\boxed{7}", ["correct"]),
    ],
)
def test_no_verdict_overrules_the_graded_answer(tiny_codec, verdict, text, expected):
    steps, replies = judged(tiny_codec, ScriptedJudge(lambda _: f"Verdict: {verdict}"), text)
    assert labels(steps) == expected and not any(step.correction for step in steps)
    assert [(reply.verdict, bool(reply.note)) for reply in replies] == [
        (verdict, label != verdict) for label in expected if label
    ]


@pytest.mark.parametrize(
    ("verdict", "alternative", "label"), [("correct", "\\boxed{8}", "wrong"), ("wrong", "So \\boxed{7}", "correct")]
)
def test_nor_does_a_verdict_on_an_alternative(tiny_codec, verdict, alternative, label):
    judge = ScriptedJudge(lambda _: f"Verdict: {verdict}")
    (step,), replies = judged(tiny_codec, judge, "\\boxed{7}", alternative=alternative)
    assert (step.alternative_label, replies[-1].about) == (label, "alternative")


@pytest.mark.parametrize(("first", "corrected"), [("3 + 3 = 6", False), ("3 + 3 = 5", True)])
def test_a_right_solution_is_trained_against_only_for_a_false_calculation(tiny_codec, first, corrected):
    steps, _ = judged(tiny_codec, ScriptedJudge(lambda _: "Verdict: wrong"), first + "\n\\boxed{7}")
    assert (steps[0].label, bool(steps[0].correction)) == ("wrong", corrected)


class SlowJudge(ScriptedJudge):
    """Records how many questions were open as it took each."""

    def __init__(self):
        super().__init__()
        self.open, self.crowds = 0, []

    async def reply(self, messages, max_tokens):
        self.open += 1
        self.crowds.append(self.open)
        await asyncio.sleep(0)
        self.open -= 1
        return await super().reply(messages, max_tokens)


def test_a_right_solutions_steps_are_judged_eight_at_a_time(tiny_codec):
    judge = SlowJudge()
    steps, _ = judged(tiny_codec, judge, "".join(f"I think {n}.\n" for n in range(19)) + "\\boxed{7}")
    assert labels(steps) == ["correct"] * 20
    assert judge.crowds == [*range(1, 9), *range(1, 9), *range(1, 5)]


@pytest.mark.parametrize("passed", [0, 3, 7, 8, 21, 40, 47])
def test_asking_ahead_changes_no_label_and_wastes_at_most_a_quarter(tiny_codec, passed):
    judge, lines = SlowJudge(), [f"I think {n}." for n in range(60)]
    lines[passed] = "So 99."
    steps, replies = judged(tiny_codec, judge, "\n".join([*lines, "\\boxed{8}"]))
    assert labels(steps) == ["correct"] * passed + ["wrong"] + [None] * (60 - passed)
    assert max(reply.step for reply in replies) == passed
    verdicts = sum("should have written" not in prompt for prompt in judge.prompts)
    assert passed < verdicts <= 1.25 * (passed + 1)
    assert (max(judge.crowds) > 1) == (passed >= 8)


def test_a_solution_that_goes_on_and_on_is_judged_up_to_a_cap(tiny_codec):
    judge, text = SlowJudge(), "".join(f"I think {n}.\n" for n in range(19)) + "\\boxed{7}"
    steps, replies = judged(tiny_codec, judge, text, "critic.judge.max_steps=10")
    assert labels(steps) == ["correct"] * 10 + ["unknown"] + [None] * 9 and len(judge.prompts) == 10
    assert "critic.judge.max_steps" in replies[-1].note


class JudgeEngine:
    """Reasons in a sentence, gives its verdict after the cue, and corrects a 99 usefully and a 98 not."""

    context_length = 10_000

    def __init__(self, codec):
        self.codec, self.generated = codec, 0

    def start_afresh(self):
        pass

    async def generate(self, request):
        asked = self.codec.decode(request.prompt_ids).partition("New step:")[2]
        if "should have written" in asked:
            text = "Sure! Here is the corrected step:\n\n" + ("6 + 1 = 7" if "99" in asked else "6 + 2 = 8")
        elif asked.endswith("Verdict:"):
            text = " no" if "= 9" in asked else " yes"
        else:
            text = "Let me see."
        ids = [*self.codec.encode(text), self.codec.end_id]
        self.generated += len(ids)
        return Completion(Trace(ids, *([value] * len(ids) for value in (0.1, -0.1, 5, -3.0))), "end")


@pytest.fixture
def stage(tiny_model, tiny_codec, tmp_path, monkeypatch):
    """Makes a run whose every shard has two flawed solutions. Returns it, its engines, and their comings and goings."""
    solver = scripted_solver(tiny_codec, {"3 + 3 = 6\n6 + 1 = 7\n\\boxed{7}": 1, "3 + 3 = 6\n6 + 2 = 8\n\\boxed{8}": 1})
    engines, events = {"policy": solver.policy.engine, "judge": JudgeEngine(tiny_codec)}, []
    engines["policy"].start_afresh = lambda: None

    @asynccontextmanager
    async def open_engine(codec, settings, role="policy"):
        events.append(f"open {role}")
        await asyncio.sleep(0)
        yield engines[role]
        events.append(f"close {role}")

    def make(*overrides):
        settings = ["steps.delimiter=line", "pairs.tails=true", "critic.kind=judge", f"critic.judge.model={tiny_model}"]
        run = Run(build_recipe({"model": str(tiny_model)}, [*settings, *overrides], "test"), Store(str(tmp_path)))
        with run.store.job("prepare", {}).drafting() as draft:
            draft.write("train", [PROBLEM])
        with run.store.job("round-0/validate", {}).drafting() as draft:
            draft.stats = {"accepted": True}
        solutions = [solution_of(solver, text) for text in (FLAWED, FLAWED.replace("99", "98"))]
        for shard in run.my_shards:
            with run.store.job(f"round-1/generate/shard-{shard}", {}).drafting() as draft:
                draft.write("solutions", [replace(each, sample=n) for n, each in enumerate(solutions)])
                draft.stats = {"solutions": 2}
        return run, engines, events

    monkeypatch.setattr(desk, "open_engine", open_engine)
    return make


@pytest.mark.parametrize("kind", ["transformers", "vllm"])  # on a server the shards overlap
def test_the_judge_starts_once_for_all_shards_and_each_counts_its_own_tokens(stage, kind):
    run, engines, events = stage("shards=3", f"engine.kind={kind}", f"critic.judge.engine.kind={kind}")
    critique(run, 1)
    assert events == ["open judge", "close judge", "open policy", "close policy"]
    tokens = engines["judge"].generated + engines["policy"].generated
    assert [shard.stats["generated_tokens"] for shard in run.shards("round-1/critique")] == [tokens / 3] * 3
    assert not run.store.backend.keys("checkpoints")


def test_the_judges_work_outlasts_a_failure_of_the_policy(stage, monkeypatch):
    run, engines, events = stage("shards=2")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(engines["policy"], "generate", lambda _: 1 / 0)
        critique(run, 1)
    events.clear()
    critique(run, 1)
    assert events == ["open policy", "close policy"]
    tokens = engines["judge"].generated + engines["policy"].generated
    assert sum(shard.stats["generated_tokens"] for shard in run.shards("round-1/critique")) == tokens


def test_the_stage_opens_the_judge_and_then_the_policy_and_keeps_replies_tails_and_the_count_of_tokens(
    stage, tiny_codec
):
    run, engines, events = stage()
    critique(run, 1)
    pair(run, 1)

    assert events == ["open judge", "close judge", "open policy", "close policy"]
    (shard,) = run.shards("round-1/critique")
    assert shard.stats["generated_tokens"] == engines["judge"].generated + engines["policy"].generated
    assert [labels(each.steps) for each in shard.read("solutions", Solution)] == [["correct", "wrong", None]] * 2
    notes = [reply.note for reply in shard.read("replies", JudgeReply) if reply.about == "correction"]
    assert notes == [None, "the policy did not reach the right answer from it"]
    (made,) = run.store.require("round-1/pair").read("pairs", Pair)
    assert (made.chosen_text, tiny_codec.decode(made.tail_ids)) == ("6 + 1 = 7\n", "\\boxed{7}")
    # A stage that was stored before there was such a setting has the same fingerprint.
    assert "critic.judge.reasoning" not in shard.manifest.settings
    assert "critic.judge.max_steps" not in shard.manifest.settings
    at_once = build_recipe(run.recipe.model_dump(mode="json"), ["critic.judge.reasoning=false"], "test")
    with pytest.raises(CaspoError, match=r"critic\.judge\.reasoning"):
        critique(replace(run, recipe=at_once), 1)
