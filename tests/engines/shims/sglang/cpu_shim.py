"""For tests only: an SGLang plugin that stands in for two compiled kernels, and for what sleep does to weights."""

import sys
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec


def noise_bits(seeds, positions, columns):
    """32 random bits for each row and column, which depend on the row's seed and position alone."""
    import numpy as np
    import torch

    keys = zip(seeds.view(torch.int64).tolist(), positions.tolist(), strict=True)
    generators = [np.random.default_rng([seed % 2**64, position]) for seed, position in keys]
    return torch.from_numpy(np.stack([each.integers(2**32, size=len(columns), dtype=np.uint32) for each in generators]))


def lose_weights(_, updater, request):
    """Releasing memory frees none on a CPU. With this it at least loses the weights, as it does on a GPU."""
    if "weights" in updater.offload_tags:
        for weight in updater.tp_worker.model_runner.model.parameters():
            weight.data.fill_(float("nan"))


def register():
    import torch
    from sglang.srt.plugins.hook_registry import HookRegistry, HookType

    # Before it sleeps, SGLang waits for the default device, which a CUDA build of torch always takes for a GPU.
    torch.get_device_module = lambda device=None: torch.cpu
    HookRegistry.register("sglang.srt.layers.sampler.murmur_hash32", noise_bits, HookType.REPLACE)
    updater = "sglang.srt.managers.scheduler_components.weight_updater.SchedulerWeightUpdaterManager"
    HookRegistry.register(f"{updater}.release_memory_occupation", lose_weights, HookType.AFTER)
    # On an unknown platform the rotary embedding imports vLLM's kernel, and then runs in plain torch.
    for name in ("vllm", "vllm._custom_ops"):
        sys.modules[name] = module_from_spec(ModuleSpec(name, None))
    sys.modules["vllm._custom_ops"].rotary_embedding = None
