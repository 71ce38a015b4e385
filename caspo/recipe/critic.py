"""Settings for the critic, which says what is wrong in a solution."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, NonNegativeInt, PositiveInt

from caspo.core.plugins import names_code
from caspo.recipe.base import Location, Settings, Share, optional
from caspo.recipe.builtin import CRITICS
from caspo.recipe.engine import EngineSettings, Options, Url
from caspo.recipe.template import TemplateOptions


class CriticTraits:
    """What a recipe needs to know of its critic. A user's has these defaults, so opening a run runs no user's code."""

    while_generating = False  # it labels greedy solutions by their forks, and has no stage of its own
    from_worked_solutions = False  # so it needs them, and can teach a model that never reaches an answer
    spends_tokens = False  # in its own stage, where `generate.budget` cannot hold them


def _known_critic(kind: str) -> str:
    if kind not in CRITICS and not names_code(kind):
        raise ValueError(f"choose from {', '.join(CRITICS)}, or name your own as FILE.py:NAME or MODULE:NAME")
    return kind


class JudgeSettings(Settings):
    model: Location = "Qwen/Qwen2.5-Math-7B-Instruct"
    engine: EngineSettings = EngineSettings()
    url: Url | None = None  # an OpenAI-compatible endpoint, such as https://host/v1, instead of an engine
    api_key_env: str = "CASPO_JUDGE_API_KEY"  # the name of the variable, never the key
    concurrency: PositiveInt = 16
    retries: NonNegativeInt = 8
    max_tokens: PositiveInt = 256  # for its reasoning about one step, and for a correction
    max_steps: PositiveInt = optional(100)  # of one solution; any later ones get no verdict
    reasoning: bool = True  # false asks for the verdict at once
    chat_template_kwargs: TemplateOptions = optional({})


class ForkSettings(Settings):
    limit: PositiveInt = 4  # forks tried for a wrong solution
    min_odds: Share = 0.01  # a right solution is sure if none of its forks has these odds


class CriticSettings(Settings):
    kind: Annotated[str, AfterValidator(_known_critic)] = "forks"
    forks: ForkSettings = ForkSettings()
    rollouts: PositiveInt = 8
    judge: JudgeSettings = JudgeSettings()
    # For a critic that declares settings of its own. Null drops those of a recipe that this one extends.
    options: Annotated[Options, BeforeValidator(lambda given: {} if given is None else given)] = optional({})
