"""Opens the engine that the settings ask for, importing only that one."""

import importlib
import importlib.util
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING, Literal

from caspo.engines.keeping import KeptEmbedded, KeptEngine, current_keep
from caspo.engines.protocol import Engine
from caspo.models.codec import Codec
from caspo.recipe.engine import EngineSettings

if TYPE_CHECKING:
    from caspo.engines.served import Dialect


def _is_installed(kind: str) -> bool:
    return bool(importlib.util.find_spec(kind))


def engine_kind(settings: EngineSettings, role: Literal["policy", "judge"] = "policy") -> str:
    """`auto` is SGLang for the policy and vLLM for the judge on a GPU, or the other if only that is installed."""
    if settings.kind != "auto":
        return settings.kind
    preferred = ["sglang", "vllm"] if role == "policy" else ["vllm", "sglang"]
    if settings.url:
        return preferred[0]
    gpu = settings.device in ("auto", "cuda") and shutil.which("nvidia-smi")
    return next((kind for kind in preferred if gpu and _is_installed(kind)), "transformers")


def repeats_exactly(settings: EngineSettings) -> bool:
    """Whether the same requests give the same numbers. A server batches them by when they happen to arrive."""
    return engine_kind(settings) == "transformers"


def _dialect(kind: str) -> "type[Dialect]":
    from caspo.engines.sglang import SGLang
    from caspo.engines.vllm import VLLM

    return SGLang if kind == "sglang" else VLLM


def _kept(kind: str, settings: EngineSettings) -> KeptEngine:
    if kind == "transformers":
        return KeptEmbedded(settings)
    from caspo.engines.kept_servers import KeptServers

    return KeptServers(_dialect(kind), settings)


def engine_beside_training(settings: EngineSettings, codec: Codec, device: str) -> EngineSettings | None:
    """One that can share a rank's device and take new weights for each update, if any can.

    That is the recipe's server if it is installed and sleeps, or else the embedded engine on a CPU. On a GPU the
    embedded engine runs transformers' own kernels, and would not repay its loading.
    """
    from caspo.engines.kept_servers import can_sleep
    from caspo.engines.served import resolved

    kind, own = engine_kind(settings), settings.on_one_device().model_copy(update={"device": device, "url": None})
    if kind != "transformers" and device != "mps" and not settings.url and _is_installed(kind):
        server = resolved(own.model_copy(update={"kind": kind}))
        if can_sleep(_dialect(kind), server, codec):
            return server
    return own.model_copy(update={"kind": "transformers"}) if device == "cpu" else None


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
