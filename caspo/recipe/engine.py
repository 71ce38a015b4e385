"""Settings for the engine that runs a model."""

import re
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, PositiveInt, model_validator

from caspo.core.dotted import flatten
from caspo.recipe.base import Settings, Share, has_password


def _without_credentials(url: str) -> str:
    """Recipes are stored and logged."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or parts.username or parts.password or parts.query:
        raise ValueError("give an http(s) URL with no user, password or query; keys come from the environment")
    return url


def _without_secrets(options: dict[str, Any]) -> dict[str, Any]:
    for name, value in flatten(options).items():
        if re.search(r"(api.?key|(hf|auth|access).?token|password|secret)", name, re.I) or has_password(str(value)):
            raise ValueError(f"{name} is a secret, and recipes are stored and logged; give it in the environment")
    return options


Url = Annotated[str, AfterValidator(_without_credentials)]
Options = Annotated[dict[str, Any], AfterValidator(_without_secrets)]


class EngineSettings(Settings):
    kind: Literal["auto", "transformers", "sglang", "vllm"] = "auto"
    url: Url | None = None  # a running server of that kind, instead of an engine of our own
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = "auto"  # auto: bfloat16 on CUDA, else float32
    context_length: PositiveInt | None = None  # by default the model's
    tensor_parallel: PositiveInt = 1
    data_parallel: PositiveInt = 1
    max_in_flight: PositiveInt = 256
    memory_fraction: Share = 0.85
    # Passed to SGLang or vLLM as they are.
    options: Options = Field(default_factory=dict)

    @property
    def capacity(self) -> int:
        """Requests in flight over all copies of the model."""
        return self.max_in_flight * self.data_parallel

    def on_one_device(self) -> Self:
        """For the embedded engine, where it reads tokens that a server wrote or could write."""
        return self.model_copy(update={"tensor_parallel": 1, "data_parallel": 1})

    @model_validator(mode="after")
    def _url_needs_a_server(self) -> Self:
        if self.url and self.kind == "transformers":
            raise ValueError("url needs kind sglang or vllm")
        return self
