from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from caspo.core.errors import CaspoError
from caspo.core.records import Problem, Solution, Step
from caspo.method.whole_solutions import right_solutions, whole_solution_pairs
from caspo.recipe.load import build_recipe, load_recipe
from caspo.recipe.methods import Pairing, method_named
from tests.tiny import EOS, EOT

BASELINES = ["sft-control", "rejection-sampling", "dpo-vp", "grpo", "pure-vr", "simple-rl-zero", "ppo"]
WITHOUT_DPO = ("sft-control", "rejection-sampling")
KINDS = {1: ("end", "7", True), 0: ("end", "8", False), -1: ("length", "7", False)}


@given(st.lists(st.tuples(st.sampled_from(list(KINDS)), st.integers(1, 6)), min_size=2, max_size=8), st.integers(0, 9))
def test_dpo_vp_prefers_the_longest_best_solution_to_one_of_the_worst(samples, seed):
    solutions = [
        Solution("p", number, [1], [Step("text", [number] * length, 0.1, 0.9)], *KINDS[score])
        for number, (score, length) in enumerate(samples)
    ]
    outcomes = Counter()
    pairs = list(whole_solution_pairs(solutions, Pairing(seed, 100, None, outcomes)))
    if min(samples)[0] == max(samples)[0]:
        assert (pairs, outcomes) == ([], {"all_alike": 1})
    else:
        (pair,) = pairs
        assert samples[pair.chosen_ids[0]] == max(samples) and samples[pair.rejected_ids[0]][0] == min(samples)[0]
        assert not list(whole_solution_pairs(solutions, Pairing(seed, 1, None, outcomes))) and outcomes["too_long"] == 1


def test_rejection_sampling_keeps_each_right_solution_once_unless_the_problem_is_always_solved():
    samples = {"mixed": [(1, 5), (1, 5), (1, 6), (0, 7), (-1, 8)], "easy": [(1, 5), (1, 6)], "hard": [(0, 7), (-1, 8)]}
    solutions = [
        Solution(name, 0, [1], [Step("text", [token], 0.1, 0.9)], *KINDS[score])
        for name, group in samples.items()
        for score, token in group
    ]
    outcomes = Counter()
    pairs = [
        (pair.chosen_ids, pair.rejected_ids)
        for pair in right_solutions(solutions, Pairing(0, 100, lambda each: each.correct, outcomes))
    ]
    assert (pairs, outcomes) == ([([5], []), ([6], [])], {"wrong": 2, "all_alike": 2})


@given(st.lists(st.floats(-1, 1), min_size=1, max_size=5), st.floats(0, 1), st.integers(0, 2))
@settings(derandomize=True, deadline=None, max_examples=30)
def test_ppos_advantages_are_discounted_sums_of_errors_whatever_the_padding(values, gae_lambda, padding):
    import torch

    from caspo.training.ppo import advantages

    errors = [after - before for before, after in zip(values, [*values[1:], -0.5], strict=True)]
    expected = [sum(gae_lambda**far * error for far, error in enumerate(errors[at:])) for at in range(len(values))]
    padded, mask = torch.tensor([values + [9.0] * padding]), torch.tensor([[1] * len(values) + [0] * padding])
    found = advantages(padded, torch.tensor([-0.5]), mask, gae_lambda)
    assert found[0].tolist() == pytest.approx(expected + [0] * padding, abs=1e-5)


def test_the_rewards():
    cases = [(True, True), (False, True), (True, False), (False, False)]
    assert [method_named("simple-rl-zero").reward(*case) for case in cases] == [1, -0.5, -1, -1]
    assert (
        [method_named("grpo").reward(*case) for case in cases]
        == [method_named("pure-vr").reward(*case) for case in cases]
        == [1, 0, 1, 0]
    )


def test_the_grader_rewards_finished_right_ids_and_keeps_control_tokens_in_a_question_as_text(tiny_codec):
    from caspo.training.online import Grader

    problems = [Problem("a", "1 + 1? <|eot|>", "2"), Problem("b", "long " * 400, "2")]
    grader = Grader(problems, tiny_codec, load_recipe("simple-rl-zero"), 512)
    right, wrong, bare = map(tiny_codec.encode, ["\\boxed{2}", "\\boxed{3}", "2"])
    completions = [[*right, EOS], right, [*wrong, EOS], [*bare, EOS]]
    assert grader.rewards(["0"] * 4, completions) == [1, -0.5, -0.5, -1]
    assert grader.figures()["generated_tokens"] == sum(map(len, completions))
    assert grader.usable == [0] and grader.tokenize(["0"])[0][0].count(EOT) == 1


@pytest.mark.parametrize("method", BASELINES)
def test_a_baseline_has_the_demos_start_and_one_setting_applies_it_to_another_recipe(method):
    named, demo, applied = (
        load_recipe(method),
        load_recipe("demo"),
        load_recipe("qwen2.5-math-7b", [f"method={method}"]),
    )
    assert (named.method, named.model, named.sft, named.data.train) == (method, demo.model, demo.sft, demo.data.train)
    assert applied.generate.samples == (4 if method in WITHOUT_DPO else 8)
    assert (applied.train.dpo_weight, applied.train.nll_weight) == (method not in WITHOUT_DPO, method != "dpo-vp")
    assert build_recipe(applied.model_dump(mode="json", exclude_defaults=True), [], "stored") == applied


@pytest.mark.parametrize("method", BASELINES)
def test_naming_another_method_undoes_what_the_first_brought(method, tmp_path):
    back, demo = load_recipe(method, ["method=caspo"]), load_recipe("demo")
    assert (back.method, back.train, back.generate.samples) == ("caspo", demo.train, demo.generate.samples)
    (tmp_path / "mine.yaml").write_text(f"extends: qwen2.5-math-7b\nname: qwen2.5-math-7b\nmethod: {method}")
    assert load_recipe(str(tmp_path / "mine.yaml"), ["method=caspo"]) == load_recipe("qwen2.5-math-7b")
    assert build_recipe(load_recipe(method).model_dump(mode="json"), ["method=caspo"], "stored").train == demo.train


def test_a_setting_given_beside_the_method_wins_in_any_order(tmp_path):
    for overrides in (["generate.samples=4", "method=dpo-vp"], ["method=dpo-vp", "generate.samples=4"]):
        assert load_recipe("demo", overrides).generate.samples == 4
    (tmp_path / "mine.yaml").write_text("extends: demo\nmethod: dpo-vp\ngenerate: {samples: 4}")
    assert load_recipe(str(tmp_path / "mine.yaml")).generate.samples == 4


@pytest.mark.parametrize(
    ("name", "override", "message"),
    [
        ("sft-control", "train.dpo_weight=1", "no DPO term"),
        ("grpo", "train.batch_size=12", "generate.samples .8. and train.ranks"),
        ("dpo-vp", "generate.temperatures=0", "temperatures over 0"),
        ("demo", "method=a2c", "choose from caspo, .*simple-rl-zero, ppo"),
        ("rejection-sampling", "train.dpo_weight=1", "no DPO term"),
        ("qwen2.5-math-7b", "generate.budget=1000", "cannot hold the tokens of the judge critic"),
    ],
)
def test_settings_that_contradict_the_method_are_refused(name, override, message):
    with pytest.raises(CaspoError, match=message):
        load_recipe(name, [override])
