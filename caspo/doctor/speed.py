"""How long a model takes over its tokens, by a simple model of the hardware. docs/commands.md has the assumptions."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Device:
    name: str
    inference_flops: float  # operations a second that are reached, and not the peak
    training_flops: float
    bandwidth: float  # bytes of memory a second
    start_seconds: float  # for a stage to load its model


# 312 TFLOP/s in bfloat16 and 2.0 TB/s at its peak. The shares of those that are reached are assumed.
A800 = Device("A100 or A800 GPUs", 0.5 * 312e12, 0.35 * 312e12, 0.7 * 2.0e12, start_seconds=180)
NETWORK = 25e9  # bytes a second between a node and the others, which is 200 Gb/s
RELOAD = 1e9  # bytes of weights a second that reach an engine from the trainer, through a file
# From a measurement, which includes its memory traffic: one Zen 5 core decodes 240 tokens a second of
# SmolLM2-360M in bfloat16.
_CORE_FLOPS = 240 * 2 * 362e6


def cpu(cores: int, decodes_in_bfloat16: bool) -> Device:
    """Float32 is taken to be half as fast."""
    flops = cores * _CORE_FLOPS
    name = f"{cores} CPU core{'s' * (cores > 1)}"
    return Device(name, flops if decodes_in_bfloat16 else flops / 2, flops, math.inf, start_seconds=5)


@dataclass(frozen=True)
class Speed:
    """Of one device. A token costs two operations for each parameter in a forward pass, and four in a backward one."""

    device: Device
    parameters: float
    cache_bytes: float  # one token's keys and values

    def prefill_seconds(self, tokens: float) -> float:
        return 2 * self.parameters * tokens / self.device.inference_flops

    def step_seconds(self, batch: float, context: float) -> float:
        """One decode step, with no overlap of arithmetic and memory traffic."""
        traffic = 2 * self.parameters + batch * context * self.cache_bytes
        return traffic / self.device.bandwidth + self.prefill_seconds(batch)

    def training_seconds(self, tokens: float, reference: bool, recomputed: bool) -> float:
        """`reference` and `recomputed` each add a forward pass."""
        return (6 + 2 * reference + 2 * recomputed) * self.parameters * tokens / self.device.training_flops

    def reload_seconds(self) -> float:
        return 2 * self.parameters / RELOAD

    def exchange_seconds(self, nodes: int) -> float:
        """For one update, a node sends the others their share of its gradient, and gets theirs of the new weights."""
        return 2 * 2 * self.parameters * (nodes - 1) / nodes / NETWORK
