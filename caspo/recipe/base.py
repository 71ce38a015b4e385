"""What all groups of settings share."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

Share = Annotated[float, Field(gt=0, le=1)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


def optional(default: Any) -> Any:
    """A setting that is recorded only where it is not at this default, so that runs stored without it still match."""
    return Field(default, exclude_if=lambda value: value == default)


def has_password(text: str) -> bool:
    return bool(re.search(r"://[^/@\s]*:[^@\s]*@", text))


def _without_password(location: str) -> str:
    if has_password(location):
        raise ValueError("recipes are stored and logged, so give keys in the environment and not in a URI")
    return location


Location = Annotated[str, AfterValidator(_without_password)]  # of a model or of data
