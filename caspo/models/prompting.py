"""The chat that a model is given for a problem."""

from caspo.core.records import Messages, Problem
from caspo.models.codec import Codec
from caspo.recipe.prompts import PAPER_PROMPT, PROMPTS
from caspo.recipe.schema import Recipe


def user_message(template: str, problem: Problem) -> Messages:
    """The last turn alone. Braces in the template or the question stay braces: only {question} is filled in."""
    if template == PAPER_PROMPT:  # the default, which suits only mathematics
        template = PROMPTS[problem.rule]
    return [{"role": "user", "content": (problem.prompt or template).replace("{question}", problem.question)}]


def earlier_messages(recipe: Recipe, problem: Problem) -> Messages:
    """What comes before the question. A row's own system turn replaces the recipe's."""
    turns = problem.messages[:-1]
    if recipe.system and not problem.system:
        return [{"role": "system", "content": recipe.system}, *turns]
    return turns


def chat_of(recipe: Recipe, problem: Problem) -> Messages:
    return earlier_messages(recipe, problem) + user_message(recipe.prompt, problem)


def prompt_of(codec: Codec, recipe: Recipe, problem: Problem) -> list[int]:
    return codec.chat_ids(chat_of(recipe, problem), recipe.chat_template_kwargs)
