"""Refuses a recipe whose models, critic or strategies could not work, before any stage spends time on it."""

import json
from functools import cache

from caspo.core.blame import blaming
from caspo.core.errors import CaspoError
from caspo.critics.critic import critic_of, fingerprint_of
from caspo.inference.strategies.strategy import check_strategies
from caspo.recipe.builtin import CRITICS
from caspo.recipe.schema import Recipe
from caspo.runs.run import Run
from caspo.stages.model_checks import check_judge, check_policy


def check_critic(recipe: Recipe) -> None:
    critic = critic_of(recipe)
    with blaming(critic.title, "its check"):
        critic.check()
        if recipe.critic.kind not in CRITICS:
            json.dumps(fingerprint_of(critic))
        # The schema asks this of a built-in critic. It cannot ask a user's without running it.
        if recipe.generate.budget and critic.spends_tokens:
            raise CaspoError("generate.budget cannot hold its tokens. Set that to null, and use data.per_round.")


def check_plugins(recipe: Recipe) -> None:
    """This runs the code that the recipe names, so it is not for a recipe that was read from a stored run."""
    if recipe.critic_kind:
        check_critic(recipe)
    check_strategies(recipe)


def check_models_before_new_work(run: Run) -> None:
    """Call it after `claim`. The check imports torch, so it waits for a stage that has work to do."""
    record = run.store.before_new_work

    @cache
    def check_and_record() -> None:
        check_policy(run.recipe)
        check_judge(run.recipe)
        if record:
            record()

    run.store.before_new_work = check_and_record
