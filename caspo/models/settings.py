"""The only settings that travel with a model. A model may come from anywhere, so none of them can name code."""

from typing import Any

from caspo.recipe.data import without_code

OWN_SETTINGS = ("prompt", "system", "chat_template_kwargs", "steps", "confidence", "search", "evaluate.max_tokens")


def own_settings(values: dict[str, Any]) -> dict[str, Any]:
    """Of nested settings, those that are written to a model's caspo.json and read from it."""
    kept: dict[str, Any] = {}
    for key in OWN_SETTINGS:
        group, _, name = key.partition(".")
        if group in values and not name:
            kept[group] = values[group]
        elif group in values and name in values[group]:
            kept.setdefault(group, {})[name] = values[group][name]
    if rule := values.get("data", {}).get("rule"):  # so that its answers are found as they were in training
        kept["data"] = {"rule": without_code(str(rule))}
    return kept
