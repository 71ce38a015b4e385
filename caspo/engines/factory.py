"""Opens the engine that the settings ask for, importing only that one."""

import importlib
import importlib.util
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Literal

from caspo.engines.keeping import KeptEmbedded, KeptEngine, current_keep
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


def repeats_exactly(settings: EngineSettings) -> bool:
    """Whether the same requests give the same numbers. A server batches them by when they happen to arrive."""
    return engine_kind(settings) == "transformers"


def _kept(kind: str, settings: EngineSettings) -> KeptEngine:
    if kind == "transformers":
        return KeptEmbedded(settings)
    from caspo.engines.kept_servers import KeptServers
    from caspo.engines.sglang import SGLang
    from caspo.engines.vllm import VLLM

    return KeptServers(SGLang if kind == "sglang" else VLLM, settings)


@asynccontextmanager
async def open_engine(
    codec: Codec, settings: EngineSettings, role: Literal["policy", "judge"] = "policy"
) -> AsyncIterator[Engine]:
    """Serves the model in `codec.folder`. Leaving the block frees its memory, except under `keeping_engines`."""
    kind = engine_kind(settings, role)
    if (keep := current_keep()) and not settings.url:
        opening = keep.open(codec, settings, role, partial(_kept, kind, settings))
    else:
        module = importlib.import_module(f"caspo.engines.{'embedded' if kind == 'transformers' else kind}")
        opening = module.serve(codec, settings)
    async with opening as engine:
        yield engine
