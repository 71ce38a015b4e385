import pytest

from caspo.core.records import Solution
from caspo.critics.critic import critic_of
from caspo.recipe.load import load_recipe
from caspo.runs.obstacles import count_solutions, obstacle, unknown_verdicts

ENDINGS = {
    "right": ("end", "7", True),
    "wrong": ("end", "8", False),
    "unanswered": ("end", None, False),
    "cut": ("length", None, False),
    "overlong": ("overlong", None, False),
}


@pytest.mark.parametrize(
    ("counts", "cause"),
    [
        ({"right": 20, "wrong": 50, "cut": 15, "unanswered": 15}, None),
        ({"overlong": 60, "wrong": 40}, "60 of 100 prompts fill"),
        ({"cut": 70, "unanswered": 30}, "70 of 100 solutions are cut off"),
        ({"cut": 40, "unanswered": 40, "wrong": 20}, "40 of 100 solutions end with no boxed or stated answer"),
        ({"wrong": 98, "right": 2}, "Only 2 of 100 solutions are right"),
        ({"right": 99, "wrong": 1}, "99 of 100 solutions are right already"),
    ],
)
def test_the_first_cause_is_named(counts, cause):
    solutions = [Solution("p", 0, [], [], *ENDINGS[kind]) for kind, count in counts.items() for _ in range(count)]
    found = obstacle(count_solutions(solutions), {"generate.max_tokens": 9})
    assert found is None if cause is None else found.startswith(cause)


def test_a_critic_that_judges_almost_nothing_is_named_with_its_remedy():
    judge = critic_of(load_recipe("smoke", ["critic.kind=judge"]))
    assert "95% of the steps. Read its replies" in unknown_verdicts(judge, 0.95)
    assert unknown_verdicts(judge, 0.5) is None
