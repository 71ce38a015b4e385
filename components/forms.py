"""KFP reads a component's or a pipeline's parameters from its function's signature. These give it a form's."""

import inspect
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel


def parameters_of(form: type[BaseModel], **defaults: Any) -> list[inspect.Parameter]:
    return [
        inspect.Parameter(
            name,
            inspect.Parameter.POSITIONAL_OR_KEYWORD,
            default=inspect.Parameter.empty if field.is_required() else defaults.get(name, field.default),
            annotation=field.annotation,
        )
        for name, field in form.model_fields.items()
    ]


def taking(function: Callable[..., Any], parameters: list[inspect.Parameter]) -> Callable[..., Any]:
    """The parameters take the place of the function's `*` parameter."""
    own = inspect.signature(function)
    fixed = [each for each in own.parameters.values() if each.kind != each.VAR_POSITIONAL]
    function.__signature__ = own.replace(parameters=fixed + parameters)  # type: ignore[attr-defined]
    return function


def help_of(form: type[BaseModel]) -> str:
    """KFP's form shows no help, so this goes in the description. It is in the form's order, which is by name."""
    return "\n".join(f"- `{name}`: {field.description}." for name, field in sorted(form.model_fields.items()))
