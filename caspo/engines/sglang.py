"""SGLang: how to start it and how to ask it."""

import os
from contextlib import AbstractAsyncContextManager
from pathlib import Path

from caspo.core.errors import CaspoError, CrashError
from caspo.core.records import Trace
from caspo.engines import served
from caspo.engines.endpoint import Endpoint
from caspo.engines.process import HOST, Launch
from caspo.engines.protocol import Request
from caspo.engines.sglang_plugin import COLUMNS, PROBE, WEIGHTS
from caspo.engines.toolchain import compile_caches, cuda_runtime_environment
from caspo.models.codec import Codec
from caspo.recipe.engine import EngineSettings

MARGIN = 5  # SGLang refuses a prompt that leaves fewer spare tokens than this, besides one to generate
MAX_STOPS = 32
IDLE_SECONDS = 60
# SGLang turns a lower temperature into top-k 1. One such request makes it sort the vocabulary for the whole batch at
# every step, which is slow and changes what the others' seeds draw. This cold, only a tie is left to chance.
COLDEST = 2e-6


class SGLang:
    name, package, sleep_option = "SGLang", "sglang", "enable_memory_saver"

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint

    @staticmethod
    def launch(codec: Codec, settings: EngineSettings, private: Path) -> Launch:
        context_length = settings.context_length or codec.context_length
        options = {
            "model_path": str(codec.folder.resolve()),
            "device": settings.device,
            "dtype": settings.dtype,
            "context_length": context_length + MARGIN,  # no request of ours reaches into it
            "tp_size": settings.tensor_parallel,
            "mem_fraction_static": settings.memory_fraction,
            "max_running_requests": settings.max_in_flight,
            "grammar_backend": "none",
            "skip_server_warmup": True,  # our probe is the first request
            "log_level_http": "warning",
        }
        environment = {
            "SGLANG_HOST_IP": HOST,
            "SGLANG_ALLOW_OVERWRITE_LONGER_CONTEXT_LEN": "1",  # for the margin
            # PyTorch's TCP store would listen on every interface.
            "SGLANG_DISTRIBUTED_INIT_METHOD_OVERRIDE": (private / "ranks").as_uri(),
            **compile_caches(SGLANG_CACHE_DIR="sglang", SGLANG_JIT_CACHE_DIR="sglang/jit"),
        }
        key_options: tuple[str, ...] = ("api_key",)
        if settings.options.get(SGLang.sleep_option):
            key_options += ("admin_api_key",)  # without one, it takes no order to sleep or to load weights
            options["sleep_on_idle"] = True  # or each replica would spin on a core all through training
            environment |= _memory_saver_environment()
        return Launch(["sglang.launch_server"], options | settings.options, environment, "/ready", key_options)

    async def greet(self) -> int:
        info = await self.endpoint.call("/server_info", retries=served.FIRST_RETRIES)
        if info["speculative_algorithm"]:
            raise CaspoError(f"{served.NO_SPECULATION} Restart {self.endpoint.url} without --speculative-algorithm.")
        return int(info["max_req_input_len"]) + 1

    async def generate(self, request: Request, end_ids: list[int]) -> served.Reply | None:
        sampling = {
            "max_new_tokens": request.max_tokens,
            "temperature": max(request.temperature, COLDEST),
            "top_p": request.top_p if request.temperature else 1,
            "sampling_seed": request.seed if request.temperature else 0,
            "stop": list(request.stop[:MAX_STOPS]),
            "stop_token_ids": end_ids,
            "no_stop_trim": True,
            **served.NEUTRAL_SAMPLING,
        }
        body = {"input_ids": request.prompt_ids, "sampling_params": sampling}
        answer = await self.endpoint.call("/generate", body, tokens=request.max_tokens)
        token_ids, meta = answer["output_ids"], answer["meta_info"]
        if meta["finish_reason"]["type"] == "abort":
            reason = meta["finish_reason"].get("message")
            raise CrashError(f"SGLang at {self.endpoint.url} aborted a request ({reason}). Run again to resume.")
        columns = [meta.get(name, [])[: len(token_ids)] for name in COLUMNS]
        if WEIGHTS not in meta or any(len(column) != len(token_ids) for column in columns):
            return None
        return served.Reply(Trace(token_ids, *columns), meta["cached_tokens"], meta[WEIGHTS][0], meta[PROBE][0])

    async def sleep(self) -> None:
        # Its scheduler is busy for a step after the last reply, and would refuse. Flushing waits for that.
        await self.endpoint.command(f"/flush_cache?timeout={IDLE_SECONDS}")
        await self.endpoint.command("/release_memory_occupation", {})

    async def wake(self, folder: Path) -> None:
        """The cache's memory is taken last, so that loading has room."""
        await self.endpoint.command("/resume_memory_occupation", {"tags": ["weights"]})
        await self.endpoint.command("/update_weights_from_disk", {"model_path": str(folder)})
        await self.endpoint.command("/resume_memory_occupation", {})


def _memory_saver_environment() -> dict[str, str]:
    """SGLang preloads its memory saver, which needs CUDA's runtime before torch has loaded that.

    The saver also refuses expandable segments, which users often turn on for training.
    """
    environment = cuda_runtime_environment()
    for variable in os.environ.keys() & {"PYTORCH_ALLOC_CONF", "PYTORCH_CUDA_ALLOC_CONF"}:
        environment[variable] = os.environ[variable].replace("expandable_segments:True", "expandable_segments:False")
    return environment


def serve(codec: Codec, settings: EngineSettings) -> AbstractAsyncContextManager[served.ServedEngine]:
    return served.serve(SGLang, codec, settings)
