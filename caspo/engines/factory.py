"""Opens the engine that the settings ask for, importing only that one."""

import importlib
import importlib.util
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Literal

from caspo.engines.protocol import Engine
from caspo.models.codec import Codec
from caspo.recipe.engine import EngineSettings


def engine_kind(settings: EngineSettings, role: Literal["policy", "judge"] = "policy") -> str:
    """`auto` is SGLang for the policy and vLLM for the judge on a GPU, or the other if only that is installed."""
    if settings.kind != "auto":
        return settings.kind
    preferred = ["sglang", "vllm"] if role == "policy" else ["vllm", "sglang"]
    if settings.url:
        return preferred[0]
    gpu = settings.device in ("auto", "cuda") and shutil.which("nvidia-smi")
    return next((kind for kind in preferred if gpu and importlib.util.find_spec(kind)), "transformers")


@asynccontextmanager
async def open_engine(
    codec: Codec, settings: EngineSettings, role: Literal["policy", "judge"] = "policy"
) -> AsyncIterator[Engine]:
    """Serves the model in `codec.folder`. Leaving the block frees the engine's memory."""
    kind = engine_kind(settings, role)
    module = importlib.import_module(f"caspo.engines.{'embedded' if kind == 'transformers' else kind}")
    async with module.serve(codec, settings) as engine:
        yield engine
