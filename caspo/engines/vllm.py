"""vLLM: how to start it and how to ask it."""

from contextlib import AbstractAsyncContextManager
from pathlib import Path

from caspo.core.records import Trace
from caspo.engines import served
from caspo.engines.endpoint import Endpoint
from caspo.engines.process import HOST, Launch
from caspo.engines.protocol import Request
from caspo.engines.toolchain import compile_caches
from caspo.engines.vllm_plugin import ENTROPY_OFFSET, FLAG, LOGPROBS, PROBE_OFFSET, SCORE_OFFSET, WEIGHTS_OFFSET
from caspo.models.calibration import NO_PROBE
from caspo.models.codec import Codec
from caspo.models.marks import UNKNOWN
from caspo.recipe.engine import EngineSettings

MAX_STOPS = 4  # vLLM refuses more. Any others still end the completion, which is cut when it arrives.


class VLLM:
    name, package, sleep_option = "vLLM", "vllm", "enable_sleep_mode"

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint

    @staticmethod
    def launch(codec: Codec, settings: EngineSettings, private: Path) -> Launch:
        options = {
            "dtype": settings.dtype,
            "max_model_len": settings.context_length,
            "tensor_parallel_size": settings.tensor_parallel,
            "gpu_memory_utilization": settings.memory_fraction,
            "max_num_seqs": settings.max_in_flight,
            "generation_config": "vllm",
            "enable_prefix_caching": True,
            "enable_prompt_tokens_details": True,
            "disable_uvicorn_access_log": True,
        }
        environment = {
            "VLLM_HOST_IP": HOST,
            "VLLM_NO_USAGE_STATS": "1",
            "VLLM_RPC_BASE_PATH": str(private),
            "VLLM_USE_RUST_FRONTEND": "0",
            **compile_caches(VLLM_CACHE_ROOT="vllm", FLASHINFER_WORKSPACE_BASE="vllm", TRITON_CACHE_DIR="vllm/triton"),
        }
        if settings.device == "cpu":
            environment["VLLM_TARGET_DEVICE"] = "cpu"
        command = ["vllm.entrypoints.cli.main", "serve", str(codec.folder.resolve())]
        if settings.options.get(VLLM.sleep_option):
            environment["VLLM_SERVER_DEV_MODE"] = "1"  # for the paths that `sleep` and `wake` use
            options["worker_extension_cls"] = "caspo.engines.vllm_control.Reloading"
            command += ["--middleware", "caspo.engines.vllm_control.KeyOnEveryPath"]  # options only add to this
        return Launch(command, options | settings.options, environment, "/health")

    async def greet(self) -> int:
        models = await self.endpoint.call("/v1/models", retries=served.FIRST_RETRIES)
        model = models["data"][0]
        if model["owned_by"] != "vllm":
            raise LookupError(f"it calls itself {model['owned_by']}")
        return int(model["max_model_len"])

    async def generate(self, request: Request, end_ids: list[int]) -> served.Reply | None:
        body = {
            "prompt": request.prompt_ids,
            "max_tokens": request.max_tokens,
            "temperature": request.temperature,
            "top_p": request.top_p,
            "seed": request.seed if request.temperature else None,
            "stop": list(request.stop[:MAX_STOPS]),
            "stop_token_ids": end_ids,
            "logprobs": LOGPROBS,
            "vllm_xargs": {FLAG: 1},
            "return_token_ids": True,
            "return_tokens_as_token_ids": True,
            **served.NEUTRAL_SAMPLING,
        }
        answer = await self.endpoint.call("/v1/completions", body, tokens=request.max_tokens)
        choice = answer["choices"][0]
        rows, weights, probe = [], UNKNOWN, NO_PROBE
        for token, table in zip(choice["token_ids"], choice["logprobs"]["top_logprobs"], strict=True):
            if None in table.values():  # NaN, in JSON
                return served.Reply(Trace(), 0, weights, probe)
            logprob = table.pop(f"token_id:{token}")
            # Sorted by value, what is left is the runner-up and the plugin's four positive numbers.
            others = sorted((value, name) for name, value in table.items())
            if len(others) != LOGPROBS or others[-1][0] < WEIGHTS_OFFSET:
                return None
            runner_up_logprob, entropy, score, probe_mark, weights_mark = (value for value, _ in others)
            runner_up = int(others[0][1].removeprefix("token_id:"))
            probe, weights = int(probe_mark) - PROBE_OFFSET, int(weights_mark) - WEIGHTS_OFFSET
            rows.append((token, entropy - ENTROPY_OFFSET, logprob, runner_up, runner_up_logprob, score - SCORE_OFFSET))
        cached = (answer["usage"].get("prompt_tokens_details") or {}).get("cached_tokens") or 0
        return served.Reply(Trace(*map(list, zip(*rows, strict=True))), cached, weights, probe)

    async def sleep(self) -> None:
        await self.endpoint.command("/sleep?level=2")  # level 1 would copy the weights to the host

    async def wake(self, folder: Path) -> None:
        """The cache's memory is taken last, so that loading has room."""
        await self.endpoint.command("/wake_up?tags=weights")
        await self.endpoint.command("/collective_rpc", {"method": "caspo_load", "args": [str(folder)]})
        await self.endpoint.command("/wake_up")


def serve(codec: Codec, settings: EngineSettings) -> AbstractAsyncContextManager[served.ServedEngine]:
    return served.serve(VLLM, codec, settings)
