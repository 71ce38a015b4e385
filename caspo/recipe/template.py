"""Options for a model's chat template, such as `enable_thinking`."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator


def _typed(name: str, value: Any) -> bool | int | float | str:
    """A recipe's scalars arrive as text, and a template takes the text "false" for true."""
    if not isinstance(value, bool | int | float | str):
        raise ValueError(f"{name} must be true, false, a number or text")
    if not isinstance(value, str):
        return value
    if value.lower() in ("true", "false"):
        return value.lower() == "true"
    if name.endswith("thinking"):
        raise ValueError(f"{name} must be true or false")
    if re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?", value):
        return float(value) if "." in value else int(value)
    return value


def _options(given: Any) -> Any:
    """Null drops one option, or all, of a recipe that this one extends."""
    if not isinstance(given, dict):
        return {} if given is None else given
    return {name: _typed(str(name), value) for name, value in given.items() if value not in (None, "null")}


TemplateOptions = Annotated[dict[str, Any], BeforeValidator(_options)]
