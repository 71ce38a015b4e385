"""From a request to the work that it asks for, within the server's limits and its bound on the error."""

from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any

from caspo.core.errors import CaspoError
from caspo.core.records import Problem, Turn
from caspo.inference.abstaining import why_no_bound
from caspo.inference.answering import adjusted, solver_for
from caspo.inference.policy import Policy
from caspo.inference.strategies.strategy import strategy_named
from caspo.recipe.builtin import STRATEGIES
from caspo.recipe.schema import Recipe
from caspo.registry.parameters import BUDGETS
from caspo.serving.chat import ChatRequest
from caspo.serving.errors import ApiError
from caspo.serving.settings import ServerSettings

OFFERED = [name for name in STRATEGIES if "@" not in name]  # avg@K and pass@K only measure
LEAST = 0.01  # of temperature and top_p. Near 0 they overflow in an engine's batch, which other requests share.


@dataclass(frozen=True)
class Work:
    problem: Problem
    strategy: str
    recipe: Recipe
    prompt_tokens: int


def _budget(request: ChatRequest, strategy: str, recipe: Recipe) -> dict[str, Any]:
    """The server's own settings are the limits. A cap on tokens that lies above the server's is met as it is."""
    caps = filter(None, (request.max_tokens, request.max_completion_tokens, recipe.evaluate.max_tokens))
    settings = {BUDGETS["max_tokens"]: min(caps)}
    for param, count in (("paths", request.paths), ("samples", request.samples)):
        if count is None:
            continue
        if (key := BUDGETS[param]) not in strategy_named(strategy).settings:
            raise ApiError(f"the strategy {strategy} has no such budget.", param, "unsupported_parameter")
        if count > (limit := attrgetter(key)(recipe)):
            raise ApiError(f"this server allows at most {limit}.", param)
        settings[key] = count
    return settings


def _sampling(request: ChatRequest, strategy: str) -> dict[str, Any]:
    """Greedy decoding meets any top_p and any seed."""
    if "evaluate.temperature" not in strategy_named(strategy).settings:
        # Applications send a temperature as a matter of course, and get the best answer that the strategy has.
        return {}
    for param, value in (("temperature", request.temperature), ("top_p", request.top_p)):
        if value is not None and value < LEAST:
            raise ApiError(f"the strategy {strategy} votes over samples, so it must be at least {LEAST}.", param)
    seed = request.seed and request.seed % 2**64
    settings = {"evaluate.temperature": request.temperature, "evaluate.top_p": request.top_p, "seed": seed}
    return {key: value for key, value in settings.items() if value is not None}


def _keep_the_bound(policy: Policy, problem: Problem, strategy: str, calibrated_on_chats: bool) -> None:
    opening = f"this server bounds the error of its answers at {policy.recipe.search.max_error:g}, and cannot here"
    if reason := why_no_bound(policy, strategy):
        raise ApiError(f"{opening}, as {reason}. Leave that to the server.", "search.max_error", "bound_not_kept")
    own_system = [Turn("system", policy.recipe.system or "")]
    if problem.earlier_turns not in ([], own_system) and not calibrated_on_chats:
        raise ApiError(
            f"{opening}, as it was not calibrated with this system turn or with earlier turns. Send the question "
            "alone, or start the server with --calibrated-on-chats if the validation problems had such turns.",
            "messages",
            "bound_not_kept",
        )


def admit(request: ChatRequest, policy: Policy, server: ServerSettings) -> Work:
    """Raises for all that is wrong with a request, before the engine is asked and before a stream begins."""
    if request.strategy not in (None, *OFFERED):
        raise ApiError(f"choose from {', '.join(OFFERED)}.", "strategy")
    problem, strategy = request.problem(), request.strategy or server.strategy
    settings = _budget(request, strategy, policy.recipe) | _sampling(request, strategy)
    if changes := [f"{key}={value}" for key, value in settings.items() if value != attrgetter(key)(policy.recipe)]:
        policy = replace(policy, recipe=adjusted(policy.recipe, changes))
    if policy.recipe.search.max_error:
        _keep_the_bound(policy, problem, strategy, server.calibrated_on_chats)
    try:
        prompt_ids = solver_for(policy, problem).prompt_ids
    except CaspoError as error:  # the prompt is too long, or the chat template refuses its turns
        raise ApiError(str(error).replace(str(policy.codec.folder), "this model"), "messages") from None
    return Work(problem, strategy, policy.recipe, len(prompt_ids))
