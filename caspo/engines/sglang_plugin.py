"""Runs inside SGLang 1.0.2, and adds each generated token's measurements to a reply's `meta_info`.

`ModelRunner.sample` runs after the forward pass, outside its CUDA graph and on the same stream. Under tensor
parallelism it gets the gathered logits. Only speculative decoding goes around it.
"""

from collections.abc import Callable
from typing import Any

# In the order of a Trace's fields, after the ids.
COLUMNS = ("caspo_entropy", "caspo_logprob", "caspo_runner_up", "caspo_runner_up_logprob", "caspo_score")
WEIGHTS, PROBE = "caspo_weights", "caspo_probe"


def register() -> None:
    from sglang.srt.plugins.hook_registry import HookRegistry, HookType

    runner = "sglang.srt.model_executor.model_runner.ModelRunner"
    HookRegistry.register(f"{runner}.sample", _sample, HookType.AROUND)
    HookRegistry.register(f"{runner}.update_model_fields", _after_new_weights, HookType.AFTER)


def _after_new_weights(*_: Any, **__: Any) -> None:
    from caspo.engines.probe import forget_served_models

    forget_served_models()


def _sample(sample: Callable[..., Any], runner: Any, output: Any, *args: Any, **kwargs: Any) -> Any:
    import torch
    from sglang.srt.layers.logits_processor import RequestCustomizedInfo, TokenCustomizedInfo

    from caspo.engines.measure import measure
    from caspo.engines.probe import served_probe, served_scores
    from caspo.models.marks import served_mark

    if output.next_token_logits is None:
        return sample(runner, output, *args, **kwargs)
    logits, model = output.next_token_logits, (runner.model_config.model_path, runner.model_config.revision)
    probe, probe_mark = served_probe(*model, logits.device)
    measured, scores = measure(logits), served_scores(logits, probe)  # first: sampling overwrites the logits
    chosen = sample(runner, output, *args, **kwargs)
    columns = zip(COLUMNS, (measured.entropy, *measured.of(chosen), scores), strict=True)

    others = output.customized_info or {}  # already on their way to the host
    output.customized_info = {name: TokenCustomizedInfo(values[:, None]) for name, values in columns}
    for name, mark in ((WEIGHTS, served_mark(*model)), (PROBE, probe_mark)):
        output.customized_info[name] = RequestCustomizedInfo(torch.full((len(chosen),), mark, device="cpu"))
    # Starts the copies to the host and records an event, which the overlapping scheduler awaits a step later.
    output.own_customized_info()
    output.customized_info = others | output.customized_info
    return chosen
