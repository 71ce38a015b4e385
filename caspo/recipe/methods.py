"""The training methods, and the settings that naming one brings with it."""

from typing import Any, Literal

Method = Literal["caspo", "sft-control", "dpo-vp", "grpo", "pure-vr", "simple-rl-zero"]
STEPWISE = ("caspo", "sft-control")  # these have a critic label steps
ONLINE = ("grpo", "pure-vr", "simple-rl-zero")  # these sample as they train, and need no pairs

_GROUPS = {"generate": {"samples": 8}}
PRESETS: dict[str, dict[str, Any]] = {
    "sft-control": {"train": {"dpo_weight": 0}},
    "dpo-vp": _GROUPS | {"train": {"nll_weight": 0, "epochs": 1}},
    **dict.fromkeys(ONLINE, _GROUPS),
}
