import asyncio
import json
from dataclasses import replace

import pytest

from caspo.core.records import Attempt, Branch, Problem
from caspo.evaluation.results import attempt_all, summarise
from caspo.inference.attempts import scored_attempt
from caspo.inference.strategies.single import COT_OPENING, DIPT_REQUEST
from caspo.method.voting import chance_that_leader_is_ahead
from caspo.models.prompting import user_message
from caspo.recipe.builtin import STRATEGIES
from tests.engines.tiny import make_model
from tests.scripted import scripted_solver

EVERY_STRATEGY = [name.replace("@K", "@4") for name in STRATEGIES]
RIGHT, WRONG = "So \\boxed{7}", "So \\boxed{9}"
# The likeliest solution is wrong, but more of the probability leads to the right answer.
SPLIT = {f"a1\n{WRONG}": 0.4, f"b1\nx\n{RIGHT}": 0.31, f"b1\ny\n{RIGHT}": 0.04, f"c1\n{RIGHT}": 0.25}


def run(solver, strategy):
    return asyncio.run(scored_attempt(solver, strategy))


def statuses(attempt):
    return [branch.status for branch in attempt.branches]


@pytest.mark.parametrize("strategy", EVERY_STRATEGY)
def test_every_strategy_counts_exactly_the_tokens_that_the_engine_made(tiny_codec, strategy):
    solver = scripted_solver(tiny_codec, SPLIT, "evaluate.window=2")
    assert run(solver, strategy).generated_tokens == solver.policy.engine.generated > 0


@pytest.mark.parametrize("strategy", EVERY_STRATEGY)
def test_a_solution_that_is_cut_off_earns_nothing_under_any_strategy(tiny_codec, strategy):
    opening = {"cot": COT_OPENING}.get(strategy, "")
    text = f"{opening}{RIGHT}\n" + "".join(map(str, range(30)))
    for max_tokens, score in ((200, 1), (len(tiny_codec.encode(text)) - 5, 0)):
        solver = scripted_solver(tiny_codec, {text: 1}, max_tokens=max_tokens)
        if strategy == "dipt":
            (message,) = user_message(solver.recipe.prompt, solver.problem)
            solver.policy.engine.prompt_ids = tiny_codec.chat_ids(
                [message | {"content": message["content"] + DIPT_REQUEST}]
            )
        made = run(solver, strategy)
        assert (made.answer, made.score, any(made.branches_correct)) == ("7", score, score)


def test_the_question_copied_into_the_box_earns_nothing(tiny_codec):
    made = run(scripted_solver(tiny_codec, {"So \\boxed{3 + 4}": 1}), "greedy")
    assert (made.answer, made.score) == ("3 + 4", 0)


def evaluate_questions(caspo, model, file, questions):
    file.write_text(
        "".join(json.dumps({"id": name, "question": text, "answer": 7}) + "\n" for name, text in questions.items())
    )
    settings = ["--set", "evaluate.max_tokens=1", "--set", "engine.kind=transformers"]
    return caspo(
        "evaluate",
        "--model",
        model,
        "--benchmark",
        file,
        "--strategy",
        "greedy",
        "--strategy",
        "cat",
        "--json",
        *settings,
    )


def test_a_question_longer_than_the_context_is_named_and_left_out_of_the_score(caspo, tiny_model, tmp_path):
    questions = {"short": "What is 3 + 4?", "saga": "Add 3 and 4. " * 300}
    status, output, errors = evaluate_questions(caspo, tiny_model, tmp_path / "set.jsonl", questions)
    assert status == 0 and [(each["n"], each["overlong"]) for each in json.loads(output)] == [(1, 1), (1, 1)]
    assert "context of 512 tokens in 1 of 2 problems" in errors and "saga" in errors


def test_evaluate_says_how_many_solutions_were_cut_off(caspo, tmp_path):
    model = make_model(tmp_path / "wordy", context_length=512)
    _, output, errors = evaluate_questions(caspo, model, tmp_path / "set.jsonl", {"short": "What is 3 + 4?"})
    assert json.loads(output)[0]["truncated"] == 1 and "greedy: 100.0% of the solutions did not end" in errors


def test_a_set_of_only_overlong_questions_has_no_score(caspo, tiny_model, tmp_path):
    status, output, errors = evaluate_questions(
        caspo, tiny_model, tmp_path / "set.jsonl", {"saga": "Add 3 and 4. " * 300}
    )
    assert status != 0 and not output and "Nothing can be scored" in errors


def test_stored_attempts_keep_the_scores_that_they_were_given(tiny_codec):
    solver = scripted_solver(tiny_codec, {RIGHT: 1})
    made = run(solver, "greedy")
    credited = replace(made, branches=[replace(made.branches[0], status="truncated")])
    empty = Attempt("q", None, 0.0, 0, [Branch([], "truncated", None, 0.0, 0.0)], 0, 0.0, [False])
    result = summarise(0, "set", "greedy", [solver.problem, Problem("q", "?", "7")], [credited, empty])
    assert (result["n"], result["accuracy"], result["truncated"]) == (2, 0.5, 1) and "overlong" not in result


def test_strategies_share_samples_but_each_is_charged_for_them(tiny_codec):
    solver = scripted_solver(tiny_codec, SPLIT)

    async def both():
        return [await scored_attempt(solver, name) for name in ("self-consistency", "adaptive-consistency", "avg@10")]

    vote, adaptive, average = asyncio.run(both())
    assert len(solver.policy.engine.requests) == 10
    assert len({request.seed for request in solver.policy.engine.requests}) == 10
    assert 0 < adaptive.generated_tokens <= vote.generated_tokens == average.generated_tokens
    assert 0 < average.score == sum(vote.branches_correct) / 10 < 1


def test_self_consistency_finds_the_commonest_answer_where_greedy_does_not(tiny_codec):
    assert run(scripted_solver(tiny_codec, SPLIT), "greedy").answer == "9"
    vote = run(scripted_solver(tiny_codec, SPLIT, "evaluate.samples=200"), "self-consistency")
    assert (vote.answer, vote.score) == ("7", 1)
    assert vote.confidence == pytest.approx(0.6, abs=0.1)


def test_adaptive_consistency_stops_after_four_equal_answers(tiny_codec):
    assert chance_that_leader_is_ahead(4, 0) == 31 / 32
    assert chance_that_leader_is_ahead(3, 3) == 0.5
    assert len(run(scripted_solver(tiny_codec, {RIGHT: 1}), "adaptive-consistency").branches) == 4


def test_deepconf_drops_a_sample_as_soon_as_it_turns_unsure(tiny_codec):
    solutions = {f"a\n{RIGHT}": 0.45, f"a\n{WRONG}": 0.45, "?" * 80: 0.1}
    attempts = [
        run(
            scripted_solver(
                tiny_codec, solutions, "evaluate.window=4", f"seed={seed}", entropy=lambda text: 3 * ("?" in text)
            ),
            "deepconf",
        )
        for seed in range(10)
    ]
    dropped = [
        branch
        for each in attempts
        for branch in each.branches
        if branch.status == "pruned" and "?" in branch.steps[0].text
    ]
    assert dropped
    assert all(len(branch.steps[0].token_ids) == 4 and branch.weight == 0 for branch in dropped)


def test_cat_spends_no_more_than_greedy_when_the_model_is_sure(tiny_codec):
    solutions = {f"a\nb\n{RIGHT}": 0.99, f"a\nc\n{WRONG}": 0.01}
    found, plain = (run(scripted_solver(tiny_codec, solutions), name) for name in ("cat", "greedy"))
    assert (found.answer, statuses(found), found.generated_tokens) == ("7", ["finished"], plain.generated_tokens)


def test_cat_overturns_a_greedy_path_that_turns_unsure(tiny_codec):
    solutions = {f"s\na\nhm\n{WRONG}": 0.55, f"s\nb\nok\n{RIGHT}": 0.45}
    found = run(scripted_solver(tiny_codec, solutions, entropy=lambda text: 2 * text.endswith("hm")), "cat")
    assert found.answer == "7"
    assert (found.branches[1].parent, found.branches[1].fork_step) == (0, 1)
    assert [step.text for step in found.steps] == ["s\n", "b\n", "ok\n", RIGHT]


@pytest.mark.parametrize("aggregate", ["product", "mean"])
@pytest.mark.parametrize(
    ("tail", "status"), [("and so on again\n" * 40, "looping"), ("".join(map(str, range(300))), "truncated")]
)
def test_a_looping_or_truncated_path_loses_however_confident(tiny_codec, aggregate, tail, status):
    solutions = {f"a {WRONG}\n{tail}": 0.9, f"b\n{RIGHT}": 0.1}
    solver = scripted_solver(
        tiny_codec, solutions, f"confidence.path={aggregate}", entropy=lambda text: 2 * text.startswith("b")
    )
    found = run(solver, "cat")
    assert statuses(found) == [status, "finished"]
    assert found.branches[0].confidence > found.branches[1].confidence
    assert (found.answer, found.best) == ("7", 1)


def test_cat_prunes_under_the_threshold_but_always_answers(tiny_codec):
    solutions = {f"a\n{RIGHT}": 0.5, f"b\n{WRONG}": 0.49}
    found = run(scripted_solver(tiny_codec, solutions, "search.threshold=1", entropy=lambda text: 0.5), "cat")
    assert (found.answer, statuses(found)) == ("7", ["finished", "pruned"])


SLIPS = {"3 + 4 = 9\nSo \\boxed{9}": 0.97, "3 + 4 = 7\nSo \\boxed{7}": 0.03}


def test_cat_leaves_a_confident_miscalculation_at_once_unless_its_check_is_off(tiny_codec):
    found, plain = (run(scripted_solver(tiny_codec, SLIPS), name) for name in ("cat", "greedy"))
    assert (found.answer, statuses(found)) == ("7", ["abandoned", "finished"])
    assert found.generated_tokens == plain.generated_tokens + 1  # the other digit's line end
    assert run(scripted_solver(tiny_codec, SLIPS, "search.miscalculation=1"), "cat").answer == "9"


def test_cat_answers_with_little_confidence_when_every_path_miscalculates(tiny_codec):
    found = run(scripted_solver(tiny_codec, {"3 + 4 = 9\nSo \\boxed{9}": 0.9, "3 + 4 = 8\nSo \\boxed{8}": 0.1}), "cat")
    assert found.answer == "9" and found.confidence < 0.01


def test_cat_does_not_see_the_gold(tiny_codec):
    found = [run(scripted_solver(tiny_codec, SLIPS | SPLIT, answer=gold), "cat") for gold in ("7", "9")]
    assert found[0].branches == found[1].branches and found[0].score != found[1].score


def test_cat_merges_steps_that_differ_only_in_spacing(tiny_codec):
    solutions = {f"1+2\n{RIGHT}": 0.5, f"1 +2\n{WRONG}": 0.45}
    found = run(scripted_solver(tiny_codec, solutions, entropy=lambda text: 0.5), "cat")
    assert statuses(found) == ["finished", "merged"]
    assert found.branches[0].weight == pytest.approx(1.9 * found.branches[0].confidence)


@pytest.mark.parametrize("paths", [1, 3, 10])
def test_cat_keeps_to_its_budget_of_paths(tiny_codec, paths):
    solutions = {"\n".join(f"{number:05b}") + f"\n\\boxed{{{number}}}": 1 - number / 1000 for number in range(32)}
    assert len(run(scripted_solver(tiny_codec, solutions, f"search.paths={paths}"), "cat").branches) == paths


def test_cat_finds_the_same_steps_as_the_splitter_with_blank_lines_and_display_maths(tiny_codec):
    steps = ["# Plan\n\nOne\ntwo\n\n", "$$\nx\n\ny\n$$\n \n", f"{RIGHT}\n\n"]
    found = run(scripted_solver(tiny_codec, {"".join(steps): 1}, "steps.delimiter=blank-line"), "cat")
    assert [step.text for step in found.steps] == steps


def test_a_problems_strategies_run_together_and_count_their_own_tokens(tiny_codec):
    solutions, strategies = (
        {"3 + 4 = 7\n\\boxed{7}": 2, "3 + 4 = 8\n\\boxed{8}": 1},
        ["greedy", "self-consistency", "cat"],
    )

    def attempts(names):
        solver = scripted_solver(tiny_codec, solutions)
        generate, crowd, crowds = solver.policy.engine.generate, [], []

        async def slowly(request):
            crowd.append(request)
            crowds.append({each.temperature for each in crowd})
            await asyncio.sleep(0.001)
            crowd.remove(request)
            return await generate(request)

        solver.policy.engine.generate = slowly
        return asyncio.run(attempt_all(solver.policy, [solver.problem], names, "")), crowds

    together, crowds = attempts(strategies)
    alone = [attempts([name]) for name in strategies]
    assert together == {name: made[name] for name, (made, _) in zip(strategies, alone, strict=True)}
    assert {0, 0.7} in crowds
