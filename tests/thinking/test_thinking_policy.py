import asyncio
from dataclasses import replace

import pytest

from caspo.core.errors import CaspoError
from caspo.core.records import Problem, text_of
from caspo.core.thinking import TAG, thinking_and_reply
from caspo.critics.written import Slot, written_step
from caspo.grading.problems import is_correct
from caspo.inference.abstaining import answering_settings
from caspo.inference.attempts import scored_attempt
from caspo.inference.forks import review_by_forks
from caspo.inference.policy import solution_text
from caspo.models.prompting import prompt_of
from caspo.models.settings import own_settings
from caspo.models.thinking import worked_solution_ids
from caspo.recipe.load import build_recipe
from caspo.runs.obstacles import count_solutions, obstacle
from caspo.runs.run import DECODING
from tests.scripted import scripted_solver, solution_of
from tests.thinkers import FAMILIES, options_of, written

each_family = pytest.mark.parametrize("template", FAMILIES)
SUM = Problem("p", "What is 3 + 4?", "7", "3 + 4 = 7")
OFF = "chat_template_kwargs.enable_thinking=false"


def recipe_with(*overrides):
    return build_recipe({"model": "any"}, overrides, "test")


def thinker(codec, template, solutions):
    """`solutions` has a probability for each pair of thinking and reply."""
    blank = scripted_solver(codec, {}, *options_of(template))
    texts = {written(blank, *turn): chance for turn, chance in solutions.items()}
    return scripted_solver(codec, texts, *options_of(template))


def is_well_formed(text):
    return [bool(tag["opens"]) for tag in TAG.finditer(text)] == [True, False] and TAG.match(text.lstrip())


def test_an_option_reaches_the_template_the_fingerprints_and_the_model_s_card(codec_of):
    codec, off = codec_of("qwen3"), recipe_with(OFF)
    assert codec.decode(prompt_of(codec, off, SUM)).endswith("assistant\n<think>\n\n</think>\n\n")
    assert codec.decode(prompt_of(codec, recipe_with(), SUM)).endswith("assistant\n")
    card = own_settings(off.model_dump(mode="json"))
    assert card["chat_template_kwargs"] == off.values(*DECODING)["chat_template_kwargs"] == {"enable_thinking": False}
    assert answering_settings("greedy", off) != answering_settings("greedy", recipe_with())
    assert "chat_template_kwargs" not in recipe_with(OFF, OFF.replace("false", "null")).values(*DECODING)


@pytest.mark.parametrize("option", ["enable_thinkng=false", "enable_thinking=off", "messages=1", "tools=x"])
def test_an_option_that_would_not_do_what_it_says_is_refused(codec_of, option):
    with pytest.raises(CaspoError, match=option.partition("=")[0]):
        prompt_of(codec_of("qwen3"), recipe_with(f"chat_template_kwargs.{option}"), SUM)


@each_family
@pytest.mark.parametrize("strategy", ["greedy", "cat", "self-consistency"])
def test_the_answer_is_read_after_the_thinking_and_never_inside_it(codec_of, template, strategy):
    def answer(*turn):
        made = asyncio.run(scored_attempt(thinker(codec_of(template), template, {turn: 1}), strategy))
        return made.answer, made.score

    assert answer("Maybe \\boxed{9}.\nNo.", "It is \\boxed{7}.") == ("7", 1)
    assert answer("It is \\boxed{7}.") == answer("It is \\boxed{7}.", "I cannot say.") == (None, 0)


@each_family
def test_forks_and_cat_mend_a_step_inside_the_thinking(codec_of, template):
    turns = {("Add.\n3 + 4 = 8\nDone.", "\\boxed{8}"): 0.6, ("Add.\n3 + 4 = 7\nDone.", "\\boxed{7}"): 0.4}
    solver = thinker(codec_of(template), template, turns)
    trace = asyncio.run(solver.sample([])).trace
    greedy = replace(solution_of(solver, ""), steps=solver.steps(trace))
    steps = asyncio.run(review_by_forks(solver, greedy, trace))[0].steps
    assert steps[0].text.endswith("Add.\n") and is_well_formed(text_of(steps))
    assert (steps[1].text, steps[1].label, steps[1].correction.text) == ("3 + 4 = 8\n", "wrong", "3 + 4 = 7\n")
    assert asyncio.run(scored_attempt(solver, "cat")).answer == "7"


def test_a_sum_that_the_thinking_takes_back_does_not_spoil_a_right_solution(codec_of):
    def labels(*turn):
        solver = thinker(codec_of("qwen3"), "qwen3", {turn: 1})
        trace = asyncio.run(solver.sample([])).trace
        greedy = replace(solution_of(solver, ""), steps=solver.steps(trace))
        return {step.label for step in asyncio.run(review_by_forks(solver, greedy, trace))[0].steps}

    assert labels("3 + 4 = 8\nNo, 3 + 4 = 7", "\\boxed{7}") == {"correct"}
    assert labels("Add.", "3 + 4 = 8\n\\boxed{7}") == {"unknown"}


@each_family
def test_cot_s_words_go_inside_the_thinking(codec_of, template):
    solver = thinker(codec_of(template), template, {("Let's think step by step. \\boxed{7}",): 1})
    made = asyncio.run(scored_attempt(solver, "cot"))
    assert "\\boxed{7}" in text_of(made.steps) and made.answer is None


def test_a_block_that_the_thinking_leaves_open_does_not_swallow_the_reply_s_steps(codec_of):
    solver = thinker(codec_of("qwen3"), "qwen3", {})
    assert solution_of(solver, "<think>\nTry $$x\n</think>\nOne\nTwo").steps[-1].text == "Two"


@each_family
@pytest.mark.parametrize(
    ("solution", "thinking", "reply"),
    [
        ("3 + 4 = 7", "3 + 4 = 7", "The answer is \\boxed{7}."),
        ("<think>\nHm.\n</think>\n\nSo $\\boxed{7}$.", "Hm.", "So $\\boxed{7}$."),
        ("Hm.</think>So $\\boxed{7}$.", "Hm.", "So $\\boxed{7}$."),
        ("<think>It is \\boxed{7}, or <|eot|>", "It is \\boxed{7}, or <|eot|>", "The answer is \\boxed{7}."),
    ],
)
def test_sft_opens_and_closes_the_thinking_once_in_its_own_tokens(codec_of, template, solution, thinking, reply):
    codec, recipe = codec_of(template), recipe_with(*options_of(template))
    prompt = prompt_of(codec, recipe, SUM)
    ids = worked_solution_ids(replace(SUM, solution=solution), prompt, codec, recipe)
    text = solution_text(codec, prompt, ids)
    assert is_well_formed(text) and thinking_and_reply(text) == (thinking, reply)
    controls = FAMILIES[template][0]
    assert ids[-1] == codec.tokenizer.convert_tokens_to_ids(controls[0])
    assert {codec.tokenizer.convert_tokens_to_ids(each) for each in controls if each in codec.style.closing} <= {*ids}


@pytest.mark.parametrize(
    ("template", "overrides"), [("qwen3", [OFF]), ("gemma4_v10", []), ("mistral_medium_3_5", []), ("qwen2_5_base", [])]
)
def test_sft_adds_no_thinking_where_the_model_is_not_to_think(codec_of, template, overrides):
    codec, recipe = codec_of(template), recipe_with(*overrides)
    ids = worked_solution_ids(SUM, prompt_of(codec, recipe, SUM), codec, recipe)
    assert codec.decode(ids) == "3 + 4 = 7\n\nThe answer is \\boxed{7}."


@each_family
@pytest.mark.parametrize("text", ["So \\boxed{7}", "<think>So \\boxed{7}", "</think>So \\boxed{7}"])
def test_a_correction_keeps_the_tags_well_formed_wherever_it_stands(codec_of, template, text):
    solver = thinker(codec_of(template), template, {})
    codec, solution = solver.codec, solution_of(solver, written(solver, "One.\nTwo.\n", "Three.\nFour."))
    for index in range(len(solution.steps)):
        slot, begun = Slot.of(solution, index, codec), solution.prefix_ids(index)[len(solver.prompt_ids) :]
        step = written_step(text, False, codec, solver.recipe.steps, slot)
        last = written_step("\\boxed{7}", True, codec, solver.recipe.steps, slot.after(step))
        ending = written_step(text, True, codec, solver.recipe.steps, slot)
        for ids in (step.token_ids + last.token_ids, ending.token_ids):
            assert is_well_formed(solution_text(codec, solver.prompt_ids, begun + ids)) and solver.is_right(begun + ids)


def test_a_checker_gets_the_reply_alone_and_a_tag_in_code_stays_text(monkeypatch):
    seen = []
    monkeypatch.setattr("caspo.grading.problems.accepted", lambda problem, reply, data: seen.append(reply) or True)
    code = "  SELECT [thought], '</think>' FROM t"
    responses = [code, f"<think>DROP t</think>\n\n{code}", f"DROP t\n</think>\n{code}", f"<think>{code}"]
    verdicts = [is_correct(replace(SUM, checker="data.rule"), each, None) for each in responses]
    assert seen == [code] * 3 and verdicts == [True, True, True, False]


def test_a_run_says_when_its_solutions_never_finish_thinking(codec_of):
    solver = thinker(codec_of("deepseek_r1_distill"), "deepseek_r1_distill", {})
    cause = obstacle(count_solutions([solution_of(solver, "Hm", ended=False)]), {"generate.max_tokens": 9})
    assert "never finish thinking" in cause and "Raise generate.max_tokens" in cause
