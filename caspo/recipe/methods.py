"""The training methods, and the settings that naming one brings with it."""

from typing import Any, Literal

Method = Literal["caspo", "sft-control", "rejection-sampling", "dpo-vp", "grpo", "pure-vr", "simple-rl-zero", "ppo"]
STEPWISE = ("caspo", "sft-control")  # these have a critic label steps
ONLINE = ("grpo", "pure-vr", "simple-rl-zero", "ppo")  # these sample as they train, and need no pairs

_GROUPS = {"generate": {"samples": 8}}
PRESETS: dict[str, dict[str, Any]] = {
    "sft-control": {"train": {"dpo_weight": 0}},
    "rejection-sampling": {"generate": {"samples": 4}, "train": {"dpo_weight": 0}},
    "dpo-vp": _GROUPS | {"train": {"dpo_weight": 1, "beta": 0.1, "nll_weight": 0, "epochs": 1}},
    **dict.fromkeys(ONLINE, _GROUPS),
}
