"""The baselines that sample as they train."""

from dataclasses import replace

from caspo.recipe.methods import OnlineMethod


def right_or_not(right: bool, boxed: bool) -> float:
    return float(right)


def with_format_penalty(right: bool, boxed: bool) -> float:
    if not boxed:
        return -1.0
    return 1.0 if right else -0.5


GRPO = OnlineMethod(preset={"generate": {"samples": 8}}, reward=right_or_not, algorithm="caspo.training.online:grpo")
PURE_VR = replace(GRPO, algorithm="caspo.training.online:rloo")
SIMPLE_RL_ZERO = replace(GRPO, reward=with_format_penalty)
PPO = replace(SIMPLE_RL_ZERO, algorithm="caspo.training.online:ppo", settings=("ppo",))
