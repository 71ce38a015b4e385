"""Whether a strategy's answer is sure enough to give, under `search.max_error`."""

from typing import Any

from caspo.core.dotted import flatten
from caspo.core.errors import CaspoError
from caspo.inference.policy import Policy
from caspo.inference.strategies.strategy import fingerprint_of, short_name
from caspo.models.calibration import Validated
from caspo.recipe.schema import Recipe


def answering_settings(strategy: str, recipe: Recipe) -> dict[str, Any]:
    """Those that decide a strategy's answers and their confidence. Fitted confidence has no use for a threshold."""
    settings = flatten(recipe.values("prompt", "system", "chat_template_kwargs", "steps", "evaluate.max_tokens"))
    own = flatten(fingerprint_of(strategy, recipe))
    return settings | {key: value for key, value in own.items() if key != "search.threshold"}


def validation_of(policy: Policy, strategy: str) -> Validated | None:
    return policy.fitted.strategies.get(short_name(strategy)) if policy.fitted else None


def why_no_bound(policy: Policy, strategy: str) -> str | None:
    if not policy.fitted:
        return "the model's confidence is not fitted"
    if not (validated := validation_of(policy, strategy)):
        return f"the model was not calibrated for {strategy}"
    then, now = validated.settings, answering_settings(strategy, policy.recipe)
    if changed := sorted(key for key in then.keys() | now.keys() if then.get(key) != now.get(key)):
        return f"{strategy} was calibrated with another {' and '.join(changed)}"
    return None


def require_bound(policy: Policy, strategy: str) -> None:
    if policy.recipe.search.max_error and (reason := why_no_bound(policy, strategy)):
        raise CaspoError(
            f"search.max_error cannot be kept, as {reason}. Run `caspo calibrate` with this strategy and these "
            "settings, or set search.max_error=null."
        )


def abstains(policy: Policy, strategy: str, confidence: float) -> bool | None:
    """`confidence` is that before recalibration. None if there is no bound to keep."""
    max_error, validated = policy.recipe.search.max_error, validation_of(policy, strategy)
    if not max_error or not validated or why_no_bound(policy, strategy):
        return None
    threshold = validated.threshold(max_error)
    return threshold is None or confidence < threshold
