import asyncio

import pytest

from caspo.evaluation.strategies import scored_attempt
from caspo.method.voting import chance_that_leader_is_ahead
from caspo.recipe.schema import STRATEGIES
from tests.scripted import scripted_solver

RIGHT, WRONG = "So \\boxed{7}", "So \\boxed{9}"
# The likeliest solution is wrong, but more of the probability leads to the right answer.
SPLIT = {f"a1\n{WRONG}": 0.4, f"b1\nx\n{RIGHT}": 0.31, f"b1\ny\n{RIGHT}": 0.04, f"c1\n{RIGHT}": 0.25}


def run(solver, strategy):
    return asyncio.run(scored_attempt(solver, strategy))


def statuses(attempt):
    return [branch.status for branch in attempt.branches]


@pytest.mark.parametrize("strategy", [*STRATEGIES, "avg@4", "pass@4"])
def test_every_strategy_counts_exactly_the_tokens_that_the_engine_made(tiny_codec, strategy):
    solver = scripted_solver(tiny_codec, SPLIT, "evaluate.window=2")
    assert run(solver, strategy).generated_tokens == solver.policy.engine.generated > 0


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
