"""Settings for the critic, which says what is wrong in a solution."""

from typing import Literal

from pydantic import NonNegativeInt, PositiveInt

from caspo.recipe.base import Location, Settings, Share
from caspo.recipe.engine import EngineSettings, Url


class JudgeSettings(Settings):
    model: Location = "Qwen/Qwen2.5-Math-7B-Instruct"
    engine: EngineSettings = EngineSettings()
    url: Url | None = None  # an OpenAI-compatible endpoint, such as https://host/v1, instead of an engine
    api_key_env: str = "CASPO_JUDGE_API_KEY"  # the name of the variable, never the key
    concurrency: PositiveInt = 16
    retries: NonNegativeInt = 8
    max_tokens: PositiveInt = 256  # for its reasoning about one step, and for a correction
    reasoning: bool = True  # false asks for the verdict at once


class ForkSettings(Settings):
    limit: PositiveInt = 4  # forks tried for a wrong solution
    min_odds: Share = 0.01  # a right solution is sure if none of its forks has these odds


class CriticSettings(Settings):
    kind: Literal["forks", "judge", "rollout", "reference"] = "forks"
    forks: ForkSettings = ForkSettings()
    rollouts: PositiveInt = 8
    judge: JudgeSettings = JudgeSettings()
